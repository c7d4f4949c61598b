#include "quantify/spectrum/count_likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/sparse_products.hpp"

namespace ordq {
namespace {

/// The background that is likeliest given the `signal`, the `counts` and its own measurement, whose
/// dispersion is `ratio` times that of the counts: the root of
/// ratio (counts / (signal + b) - 1) + measured / b - 1.
double profiled_background(double signal, double counts, double measured, double ratio) {
  const double half = ((ratio * counts + measured) / (1 + ratio) - signal) / 2;
  const double product = measured * signal / (1 + ratio);
  const double root = std::sqrt(half * half + product);
  return half >= 0 ? half + root : product / (root - half);
}

}  // namespace

Vector dispersions_of(const Histogram<Vector>& counts) {
  constexpr double kEnoughEvents = 30;  // Their effective number.
  const Index cells = counts.sums.size();
  if (counts.squares.size() == 0 || counts.squares.isZero(0)) return Vector::Zero(cells);
  if (counts.squares == counts.sums) return Vector::Ones(cells);
  Vector dispersions(cells);
  for (Index cell = 0; cell < cells; ++cell) {
    double sum = 0;
    double squares = 0;
    for (Index reach = 0; reach < cells && sum * sum <= kEnoughEvents * squares; ++reach) {
      for (Index other = cell - reach; other <= cell + reach;
           other += std::max<Index>(2 * reach, 1)) {
        if (other < 0 || other >= cells) continue;
        sum += std::abs(counts.sums[other]);
        squares += counts.squares[other];
      }
    }
    dispersions[cell] = squares / std::max(sum, kLeastExpected);
  }
  return dispersions;
}

CountLikelihood::CountLikelihood(const Histogram<Vector>& observed, Background background,
                                 const Vector& reached, const Vector& signal,
                                 const Vector& response_variances)
    : observed_(observed.sums),
      background_(std::move(background)),
      dispersions_(dispersions_of(observed)),
      cancelled_(Vector::Zero(observed_.size())),
      background_variances_(dispersions_of({background_.counts, background_.variances})) {
  dispersions_ = (dispersions_.array() > 0).select(dispersions_, 1);
  if (observed.squares.size() > 0)
    cancelled_ = (observed.squares.cwiseQuotient(dispersions_) - observed_).cwiseMax(0);
  shifts_ = cancelled_;
  for (Index cell = 0; cell < observed_.size(); ++cell) {
    const double ratio = background_variances_[cell] / dispersions_[cell];
    if (ratio == 0) continue;
    const double measured = background_.counts[cell];
    const double likeliest =
        profiled_background(signal[cell], std::max(observed_[cell], 0.0), measured, ratio);
    background_variances_[cell] *= likeliest;
    shifts_[cell] += std::max((1 + ratio) * likeliest - measured, 0.0);
  }
  const Eigen::ArrayXd means = (signal + background_.counts + shifts_).cwiseMax(kLeastExpected);
  weights_ = reached.array() / (dispersions_.array() + response_variances.array() / means);
}

CountLikelihood::CountLikelihood(const Histogram<Vector>& observed, Background background,
                                 const Folding& folding, const Vector& slices)
    : CountLikelihood(observed, std::move(background), folding.reached(),
                      sparse_product(folding.by_slice, slices),
                      ResponseError(folding, slices).cell_variances()) {}

Vector CountLikelihood::count_variances(const Vector& expected) const {
  return dispersions_.cwiseProduct((expected + cancelled_).cwiseMax(0));
}

Vector CountLikelihood::deviances(const Vector& expected) const {
  return weights_.cwiseProduct(
      poisson_deviances((observed_ + shifts_).cwiseMax(0), expected + shifts_));
}

Vector CountLikelihood::inverse_deviations(const Vector& expected) const {
  return weights_.cwiseQuotient((expected + shifts_).cwiseMax(kLeastExpected)).cwiseSqrt();
}

Vector poisson_deviances(const Vector& observed, const Vector& expected) {
  return observed.binaryExpr(expected.cwiseMax(kLeastExpected), [](double n, double mu) {
    if (n == 0) return 2 * mu;
    // Near mu, log1p keeps the digits of large counts.
    return 2 * (mu - n + n * (n > mu / 2 ? std::log1p((n - mu) / mu) : std::log(n / mu)));
  });
}

}  // namespace ordq
