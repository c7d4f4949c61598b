#include "numeric/normal.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {

double critical_value(double level) { return std::numbers::sqrt2 * boost::math::erf_inv(level); }

Matrix multinomial_covariance(const Vector& shares) {
  return Matrix(shares.asDiagonal()) - shares * shares.transpose();
}

Matrix symmetric_root(const Matrix& covariance) {
  const Eigensystem system = eigensystem_of(covariance);
  return gram(system.values.cwiseMax(0).cwiseSqrt().cwiseSqrt().asDiagonal() *
              system.vectors.transpose());
}

// Each step conditions on one negative share being 0.
void move_onto_simplex(std::span<double> shares, const Matrix& covariance) {
  constexpr int kSweeps = 6;
  for (int sweep = 0; sweep < kSweeps && std::ranges::min(shares) < 0; ++sweep) {
    for (int j = 0; j < count_of(shares); ++j) {
      if (shares[j] < 0 && covariance(j, j) > 0)
        add_multiple(-shares[j] / covariance(j, j), &covariance(j, 0), count_of(shares),
                     shares.data());
    }
  }
  clip_in_place(shares);
}

}  // namespace ordq
