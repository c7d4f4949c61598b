#pragma once

// Eigen's decompositions are slow to compile, so one file holds all their uses.

#include "core/types.hpp"

namespace ordq {

/// The Moore-Penrose inverse. Singular values below 1e-12 of the largest count as 0.
Matrix pseudo_inverse(const Matrix& matrix);

/// The matrix that takes values at 0..points-1 to those of their least-squares polynomial.
Matrix polynomial_projection(Index points, Index degree);

/// The eigenvalues of a symmetric matrix, ascending, and a column of `vectors` for each.
struct Eigensystem {
  Vector values;
  Matrix vectors;
};
Eigensystem eigensystem_of(const Matrix& symmetric);

/// W, with W' covariance W = I. It has a column for each eigenvalue above `least_variance`.
Matrix whitening_of(const Matrix& covariance, double least_variance);

/// Solves systems with one symmetric, positive semi-definite matrix. The diagonal is raised by as
/// little as a stable factorisation needs, which suits a Newton step or a preconditioner.
class Cholesky {
 public:
  /// Throws std::runtime_error if the matrix is not finite.
  explicit Cholesky(const Matrix& matrix);
  [[nodiscard]] Vector solve(Vector right_side) const;
  [[nodiscard]] double log_determinant() const { return 2 * lower_.diagonal().array().log().sum(); }
  /// The inverse of L, where the matrix is LL'.
  [[nodiscard]] Matrix inverse_factor() const;

 private:
  Eigen::MatrixXd lower_;
};

}  // namespace ordq
