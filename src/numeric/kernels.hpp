#pragma once

// The inner loops. Each is compiled for several instruction sets, and the CPU's best is chosen at
// run time. They take bare arrays, so that no Eigen code is compiled for another instruction set.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace ordq::kernels {

using Size = std::ptrdiff_t;

/// C += A B, where C is rows x columns and B is depth x columns, both with contiguous rows.
/// A's strides are free, so A may be a transpose.
struct Product {
  Size rows, columns, depth;
  const double* a;
  Size a_row_stride, a_depth_stride;
  const double* b;
  Size b_stride;
  double* c;
  Size c_stride;
};
void multiply_add(const Product& product);

/// Some successive rows of a compressed sparse matrix S.
struct SparseBlock {
  std::span<const std::int64_t> starts;
  const int* columns;
  const double* values;
};
/// C += S B, and C += S' B. B and C have `width` columns and contiguous rows.
void add_sparse_product(const SparseBlock& s, Size width, const double* b, double* c);
void add_transposed_sparse_product(const SparseBlock& s, Size width, const double* b, double* c);

/// Replaces each value, none of them positive, by its exponential.
void exponentiate(std::span<double> values);

inline constexpr Size kMostLossRows = 64;
/// Returns sum_i weight_i (-ln softmax(row_i)_label_i), and replaces the rows by its derivatives.
/// If there is one output less than classes, that of class 0 is 0.
struct CrossEntropy {
  double* values;
  Size rows, stride, outputs, classes;
  const int* labels;
  const double* weights;
  double* scratch;  ///< `kMostLossRows` numbers for each class.
};
double cross_entropy(const CrossEntropy& block);

/// Sets `sum` to the sum of the chosen rows of a matrix that has `sum.size()` columns.
void sum_rows(const double* matrix, std::span<const int> rows, std::span<double> sum);

/// Adds the chosen rows, of bytes that are 0 or 1, to `counts`. The width is a multiple of 64.
void count_rows(const std::uint8_t* matrix, std::span<const int> rows, std::span<int> counts);

/// Adds to each of `sums` the dot product of `weights` with a chosen row of a matrix as wide.
void add_dots(const double* matrix, std::span<const int> rows, std::span<const double> weights,
              double* sums);

/// Sets each row of `scaled` to that of `matrix` times its factor. Both have `width` columns.
void scale_rows(const double* matrix, std::span<const double> factors, Size width, double* scaled);

/// Conditions each negative value in turn on being 0, by adding a multiple of its row of the
/// covariance. False if there was none with a positive variance.
bool lift_negatives(std::span<double> values, const double* covariance);

/// Gaussian elimination of a small symmetric system, of which only the upper triangle counts. Each
/// of its `size` rows is followed by its right sides, and padded to a `stride` that is a multiple
/// of 4. The solutions replace the right sides. False if the matrix is not positive definite.
bool solve_definite(double* rows, Size size, Size sides, Size stride);

/// Sets each of `ranks` to the number of `sorted` values that are at most its query.
void rank(std::span<const double> sorted, std::span<const double> queries, int* ranks);

/// The most doubles in a vector.
inline constexpr Size kMostLanes = 8;
/// Rows are stored in tiles of this many, column after column, so that rows lie across the lanes.
template <class Real>
inline constexpr Size kTileRows = 256 / sizeof(Real);
/// A product of two numbers below this could be a slow subnormal one, or overflow as a divisor.
template <class Real>
inline constexpr Real kNegligible =
    static_cast<Real>(sizeof(Real) == sizeof(float) ? 1e-16 : 1e-145);

/// The inner sum of an EM step: support_j += sum_i weight_i row_ij / (row_i . mix), over the rows
/// whose denominator is not 0. `weights` fills whole tiles. `scratch` holds a cache line per
/// column; it and `tiles` start at one.
template <class Real>
struct Mixture {
  const Real* tiles;
  std::span<const Real> weights;
  std::span<const Real> mix;
  Real* scratch;
  double* support;
};
void add_support(const Mixture<float>& mixture);
void add_support(const Mixture<double>& mixture);

/// For each row x of one tile of floats: the least |x - y|^2 over the `count` points y, and the sum
/// of exp(least - |x - y|^2).
struct Gaussians {
  const float* tile;
  const float* points;
  Size count, width;
  float* nearest = nullptr;
  float* sums = nullptr;
};
void sum_gaussians(const Gaussians& gaussians);

/// Sets `kTileRows` of `exponents` for each point y to -|x - y|^2. It takes no `nearest` or `sums`.
void gaussian_exponents(const Gaussians& gaussians, double* exponents);

/// The instruction set in use, such as "AVX2".
std::string instruction_set();

}  // namespace ordq::kernels
