#include "measure/many_tests.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace ordq {
namespace {

/// The chance that k standard normal values lie within `range` of each other:
///   k ∫ φ(z) (Φ(z + range) - Φ(z))^(k-1) dz.
double chance_within(double range, int k) {
  constexpr double kStep = 0.05;
  const auto below = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
  double sum = 0;
  for (int i = -160; i <= 160; ++i) {
    const double z = i * kStep;
    sum += std::exp(-z * z / 2) * std::pow(below(z + range) - below(z), k - 1);
  }
  return k * kStep * sum / std::sqrt(2 * std::numbers::pi);
}

}  // namespace

std::vector<double> holm(const std::vector<double>& p_values) {
  Items order = all_items(count_of(p_values));
  std::ranges::sort(order, {}, [&](int test) { return p_values[test]; });
  std::vector<double> adjusted(p_values.size());
  double highest = 0;
  for (int left = count_of(order); const int test : order)
    adjusted[test] = highest = std::clamp(left-- * p_values[test], highest, 1.0);
  return adjusted;
}

Vector mean_ranks(const Matrix& errors) {
  Vector sums = Vector::Zero(errors.cols());
  for (const auto row : errors.rowwise()) {
    for (Index j = 0; j < row.size(); ++j)
      sums[j] += static_cast<double>((row.array() < row[j]).count() +
                                     (row.array() <= row[j]).count() + 1) /
                 2;
  }
  return sums / static_cast<double>(errors.rows());
}

// The statistic is (k - 1) times the ranks' sum of squares between columns over that within rows,
// and has the chi-squared distribution of k - 1 degrees of freedom.
double friedman_p_value(const Matrix& errors) {
  const auto degrees = static_cast<double>(errors.cols() - 1);
  const auto squares = [&](const Matrix& rows) {
    return (mean_ranks(rows).array() - (degrees / 2 + 1)).square().sum();
  };
  double within = 0;
  for (const auto row : errors.rowwise()) within += squares(row);
  if (within == 0) return 1;
  const double statistic = degrees * std::pow(errors.rows(), 2) * squares(errors) / within;
  return boost::math::gamma_q(degrees / 2, statistic / 2);
}

double critical_difference(int methods, int datasets) {
  double low = 0;
  double high = 10;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (chance_within(middle, methods) < 0.95 ? low : high) = middle;
  }
  return high * std::sqrt(methods * (methods + 1.0) / (12 * datasets));
}

}  // namespace ordq
