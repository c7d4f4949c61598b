#include "numeric/decompositions.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <stdexcept>

#include "numeric/products.hpp"

namespace ordq {
namespace {

/// Overwrites the lower triangle with L, or returns false. It goes panel by panel, so that most of
/// the work is a product on the vector kernel.
bool factorise_in_place(Eigen::MatrixXd& lower) {
  constexpr Index kPanel = 48;
  const Index size = lower.rows();
  Eigen::Map<Matrix> upper(lower.data(), size, size);
  for (Index first = 0; first < size; first += kPanel) {
    const Index width = std::min(kPanel, size - first);
    for (Index done = 0; done < first; done += kPanel) {
      const auto slab = upper.block(done, first, kPanel, size - first);
      add_transposed_product(Matrix(-slab.leftCols(width)), slab,
                             upper.block(first, first, width, size - first));
    }
    Eigen::Ref<Eigen::MatrixXd> corner = lower.block(first, first, width, width);
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(corner);
    if (factor.info() != Eigen::Success) return false;
    if (const Index rest = size - first - width; rest > 0)
      factor.matrixU().solveInPlace<Eigen::OnTheRight>(
          lower.block(first + width, first, rest, width));
  }
  return true;
}

}  // namespace

Matrix pseudo_inverse(const Matrix& matrix) {
  // Jacobi's method would take minutes for the hundreds of bins of a spectrum.
  if (constexpr Index kMostForJacobi = 100;
      std::max(matrix.rows(), matrix.cols()) > kMostForJacobi) {
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> factors;
    factors.setThreshold(1e-12);
    // Solving for the transpose needs only a small identity where the matrix is tall.
    return factors.compute(matrix.transpose())
        .solve(Eigen::MatrixXd::Identity(matrix.cols(), matrix.cols()))
        .transpose();
  }
  // Zero padding changes no singular value, and avoids the QR step for rectangular matrices.
  const Index size = std::max(matrix.rows(), matrix.cols());
  Eigen::MatrixXd square = Eigen::MatrixXd::Zero(size, size);
  square.topLeftCorner(matrix.rows(), matrix.cols()) = matrix;
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> svd(
      square, Eigen::ComputeFullU | Eigen::ComputeFullV);
  const Vector& values = svd.singularValues();
  const Vector inverses = (values.array() > 1e-12 * values[0]).select(values.cwiseInverse(), 0);
  const Eigen::MatrixXd scaled = svd.matrixV().topRows(matrix.cols()) * inverses.asDiagonal();
  return scaled.lazyProduct(svd.matrixU().topRows(matrix.rows()).transpose());
}

Matrix polynomial_projection(Index points, Index degree) {
  if (degree >= points - 1) return Matrix::Identity(points, points);
  // Builds orthonormal polynomials one by one; plain powers lose all precision at high degrees.
  const Vector x = Vector::LinSpaced(points, -1, 1);
  Eigen::MatrixXd basis = Eigen::MatrixXd::Zero(points, degree + 1);
  Vector next = Vector::Ones(points);
  for (Index k = 0; k <= degree; ++k) {
    for (int pass = 0; pass < 2; ++pass) next -= basis * (basis.transpose() * next).eval();
    basis.col(k) = next.normalized();
    next = x.cwiseProduct(basis.col(k));
  }
  return basis.lazyProduct(basis.transpose());
}

Eigensystem eigensystem_of(const Matrix& symmetric) {
  if (symmetric.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver{Eigen::MatrixXd(symmetric)};
  return {.values = solver.eigenvalues(), .vectors = solver.eigenvectors()};
}

Matrix whitening_of(const Matrix& covariance, double least_variance) {
  const auto [values, vectors] = eigensystem_of(covariance);
  const Index kept = (values.array() > least_variance).count();
  return vectors.rightCols(kept) * values.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal();
}

Cholesky::Cholesky(const Matrix& matrix) {
  if (!matrix.allFinite()) throw std::runtime_error("the curvature of the objective overflows");
  double ridge = 1e-13;
  for (int attempt = 0; attempt < 8; ++attempt, ridge *= 100) {
    lower_ = matrix;
    lower_.diagonal().array() += ridge * matrix.diagonal().array() + 1e-100;
    if (factorise_in_place(lower_)) return;
  }
  throw std::runtime_error("the objective is not convex");
}

Matrix Cholesky::inverse_factor() const {
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(lower_.rows(), lower_.cols());
  lower_.triangularView<Eigen::Lower>().solveInPlace(inverse);
  return inverse;
}

Vector Cholesky::solve(Vector right_side) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(right_side);
  lower_.triangularView<Eigen::Lower>().transpose().solveInPlace(right_side);
  return right_side;
}

}  // namespace ordq
