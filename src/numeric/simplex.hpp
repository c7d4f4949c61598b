#pragma once

#include <algorithm>

#include "core/types.hpp"

namespace ordq {

inline Vector uniform_shares(Index classes) {
  return Vector::Constant(classes, 1.0 / static_cast<double>(classes));
}

/// Sets negative entries to 0 and divides by the sum. A sum of 0 gives the uniform vector.
inline void clip_in_place(std::span<double> values) {
  double sum = 0;
  for (double& value : values) sum += value = std::max(value, 0.0);
  for (double& value : values) value = sum == 0 ? 1.0 / count_of(values) : value / sum;
}

inline Vector clip(Vector values) {
  clip_in_place(span_of(values));
  return values;
}

/// The vector that is proportional to the exponentials and sums to 1.
inline Vector probabilities_of(const Vector& logs) {
  return clip((logs.array() - logs.maxCoeff()).exp());
}

/// A mixture leaves out components that are less likely; no interval's level is so near to 1.
inline constexpr double kNegligibleProbability = 1e-4;

/// D, with (Dp)_i = p_{i-1} - 2 p_i + p_{i+1}. For two classes it has no rows.
inline Matrix second_differences(Index classes) {
  Matrix differences = Matrix::Zero(std::max<Index>(classes - 2, 0), classes);
  for (Index i = 0; i < differences.rows(); ++i) differences.row(i).segment(i, 3) << 1, -2, 1;
  return differences;
}

/// Turns each row of linear outputs into probabilities.
void softmax_rows(Matrix& outputs);

}  // namespace ordq
