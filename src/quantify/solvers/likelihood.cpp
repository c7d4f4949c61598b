#include "quantify/solvers/likelihood.hpp"

#include "numeric/decompositions.hpp"
#include "numeric/simplex.hpp"

namespace ordq {

ParamTable stopping_params(double tolerance, std::string tolerance_help) {
  return {real_param("tol", tolerance, kNonNegative, std::move(tolerance_help)),
          integer_param("max_iter", 1000, {.low = 1, .high = 1e9}, "maximum number of iterations")};
}

ParamTable smoothing_params() {
  return {integer_param("order", 0, {.low = 0, .high = 1000}, "degree of the smoothing polynomial"),
          real_param("factor", 0.01, {.low = 0, .high = 1},
                     "weight of the smoothing polynomial in each step")};
}

ExpectationMaximisation::ExpectationMaximisation(const Params& params, Vector prior, Change change,
                                                 const Vector& start)
    : prior_(std::move(prior)),
      start_(start.size() > 0 ? start : prior_),
      change_(change),
      tolerance_(params.real("tol")),
      max_steps_(params.integer("max_iter")) {
  if (!params.has("factor")) return;
  factor_ = params.real("factor");
  projection_ = polynomial_projection(prior_.size(), params.integer("order"));
}

Estimate ExpectationMaximisation::solve(const Sample::Support& support) const {
  constexpr double kVanished = 1e-150;  // Below it, products would be slow subnormal numbers.
  const Vector inverse_prior = prior_.cwiseInverse();
  Vector previous = start_;
  Vector mix = start_.cwiseQuotient(prior_);
  Vector estimate;
  Vector trend(prior_.size());
  for (int step = 1; step <= max_steps_; ++step) {
    support(mix, estimate);
    estimate.array() *= mix.array();
    const double total = estimate.sum();
    if (total == 0) return fallback_to(start_);
    estimate *= 1 / total;
    if (change_(step, previous, estimate) < tolerance_) return {.shares = estimate};
    previous = estimate;
    if (factor_ > 0) {
      trend.noalias() = projection_.lazyProduct(estimate);
      clip_in_place(span_of(trend));
      estimate = (1 - factor_) * estimate + factor_ * trend;
    }
    mix = (estimate.array() < kVanished).select(0, estimate.cwiseProduct(inverse_prior));
  }
  return {.shares = previous, .stop = Termination::kStepLimit};
}

}  // namespace ordq
