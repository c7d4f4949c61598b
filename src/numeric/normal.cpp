#include "numeric/normal.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "numeric/decompositions.hpp"
#include "numeric/kernels.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {

double critical_value(double level) { return std::numbers::sqrt2 * boost::math::erf_inv(level); }

double critical_value(double level, double freedom) {
  if (std::isinf(freedom)) return critical_value(level);
  return quantile(boost::math::students_t(freedom), (1 + level) / 2);
}

double two_sided_p_value(double statistic, double freedom) {
  if (std::isinf(freedom)) return std::erfc(std::abs(statistic) / std::numbers::sqrt2);
  return 2 * cdf(boost::math::students_t(freedom), -std::abs(statistic));
}

Matrix multinomial_covariance(const Vector& shares) {
  return Matrix(shares.asDiagonal()) - shares * shares.transpose();
}

Matrix towards_mean_class(const Matrix& covariance, double share) {
  const Vector classes = as_vector(all_items(covariance.rows()));
  const Vector move = covariance * classes;
  return (1 - share) * covariance +
         share * (count_of(classes) - 1) / classes.dot(move) * move * move.transpose();
}

Matrix symmetric_root(const Matrix& covariance) {
  const Eigensystem system = eigensystem_of(covariance);
  return gram(system.values.cwiseMax(0).cwiseSqrt().cwiseSqrt().asDiagonal() *
              system.vectors.transpose());
}

void move_onto_simplex(std::span<double> shares, const Matrix& covariance) {
  constexpr int kSweeps = 6;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    if (!kernels::lift_negatives(shares, covariance.data())) break;
  }
  clip_in_place(shares);
}

}  // namespace ordq
