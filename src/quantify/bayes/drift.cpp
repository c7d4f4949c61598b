#include "quantify/bayes/drift.hpp"

#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"

namespace ordq::bayes {
namespace {

constexpr double kLeastFreedom = 0.5;

/// Real drift is concentrated in few directions, so the effective degrees of freedom are capped.
double effective_freedom(double freedom) { return std::min(freedom, 20.0); }

}  // namespace

std::optional<double> Residual::drift() const {
  if (freedom < kLeastFreedom) return std::nullopt;
  return std::sqrt(std::max(chi_square / freedom - 1, 0.0) * noise);
}

bool Residual::is_large() const {
  constexpr double kLargeDrift = 0.1;
  constexpr double kCriticalValue = 3;
  if (drift().value_or(0) < kLargeDrift) return false;
  // Wilson and Hilferty: the cube root of chi^2 / n is about normal.
  const double variance = 2 / (9 * effective_freedom(freedom));
  return std::cbrt(chi_square / freedom) > 1 - variance + kCriticalValue * std::sqrt(variance);
}

double Residual::plausible_variance() const {
  return std::pow(drift().value_or(0), 2) + noise * std::sqrt(2 / effective_freedom(freedom));
}

DriftMeter::DriftMeter(const Response& response)
    : whitening_(within_class_whitening(response.rows->dense(), response.members)),
      effective_sizes_(response.effective_sizes()) {
  const ClassMoments of_rows = class_moments(product(response.rows->dense(), whitening_),
                                             response.members, response.weights);
  const ClassMoments probes = response.probes.value_or(ClassMoments{});
  moments_ = {.means = side_by_side(of_rows.means, probes.means),
              .variances = side_by_side(of_rows.variances, probes.variances)};
}

// A ridge regression of the sample's mean on the class means, whose degrees of freedom are the
// trace of its hat matrix.
Residual DriftMeter::operator()(const Vector& mean_row, double size, const ShareMoments& shares,
                                double share_variance) const {
  const Matrix& means = moments_.means;
  const Vector weights = shares.means / size + shares.squares.cwiseQuotient(effective_sizes_);
  Residual residual{.freedom = static_cast<double>(means.cols()), .noise = weights.sum()};
  if (means.cols() == 0) return residual;
  Vector gap(means.cols());
  gap.head(whitening_.cols()) = whitening_.transpose() * mean_row.head(whitening_.rows());
  gap.tail(means.cols() - whitening_.cols()) = mean_row.tail(means.cols() - whitening_.cols());
  const Vector scales = (moments_.variances.transpose() * weights).array().rsqrt();
  gap = (gap - means.transpose() * shares.means).cwiseProduct(scales);

  const Matrix contrasts = std::sqrt(share_variance) * scales.asDiagonal() *
                           (means.rowwise() - means.colwise().mean()).transpose();
  const Matrix root =
      Cholesky(gram(contrasts) + Matrix::Identity(means.rows(), means.rows())).inverse_factor();
  gap -= contrasts * (root.transpose() * (root * (contrasts.transpose() * gap))).eval();
  residual.chi_square = gap.squaredNorm();
  residual.freedom -= static_cast<double>(means.rows()) - root.squaredNorm();
  return residual;
}

}  // namespace ordq::bayes
