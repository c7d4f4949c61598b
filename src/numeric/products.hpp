#pragma once

// Matrix products on the vector kernel. Eigen's own use the oldest instruction set only.

#include "core/types.hpp"

namespace ordq {

using MatrixView = const Eigen::Ref<const Matrix>&;
using MatrixBlock = Eigen::Ref<Matrix>;

/// c += a b
void add_product(MatrixView a, MatrixView b, MatrixBlock c);

/// a b
Matrix product(MatrixView a, MatrixView b);

/// c += a' b
void add_transposed_product(MatrixView a, MatrixView b, MatrixBlock c);

/// The rows of a slab that stays in the cache while its Gram matrix is formed.
inline constexpr Index kGramSlabRows = 96;

/// Adds slab' slab to the top left of `sums`. Only the lower triangle comes out whole.
void add_lower_gram(MatrixView slab, Matrix& sums);

/// a b a'
inline Matrix sandwich(const Matrix& a, const Matrix& b) {
  return product(product(a, b), a.transpose());
}

/// a' a
Matrix gram(const Matrix& a);

/// to += factor from. Such rows are short, so pieces of a fixed size beat a general vector loop.
[[gnu::always_inline]] inline void add_multiple(double factor, const double* from, Index count,
                                                double* to) {
  Index i = 0;
  for (; i + 4 <= count; i += 4)
    Eigen::Map<Eigen::Vector4d>(to + i) += factor * Eigen::Map<const Eigen::Vector4d>(from + i);
  for (; i < count; ++i) to[i] += factor * from[i];
}

/// The least width, from `columns` on, that the kernel covers in one pass.
inline Index padded_width(Index columns) { return columns <= 2 ? columns : (columns + 3) / 4 * 4; }

}  // namespace ordq
