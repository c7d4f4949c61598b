#include "unfold/classical.hpp"

#include <cmath>
#include <limits>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "infer/bootstrap.hpp"
#include "numeric/simplex.hpp"
#include "quantify/spectrum/count_likelihood.hpp"

namespace ordq {
namespace {

/// From the strongest regularisation to the weakest.
std::vector<Value> strengths_to_try(const std::string& key) {
  std::vector<Value> values;
  if (key == "tau") {
    for (int halves = 4; halves >= -32; --halves) values.emplace_back(std::pow(10.0, halves / 2.0));
  } else {
    for (std::int64_t steps = 1; steps <= 1000; steps += 1 + steps / 4) values.emplace_back(steps);
  }
  return values;
}

/// The trace of the derivative of the refolded counts by the observed ones, by a randomised
/// trace estimator (Girard, 1989).
double effective_parameters(const std::function<Vector(const Vector&)>& refold,
                            const Vector& observed, const Vector& refolded) {
  constexpr int kDirections = 12;
  constexpr double kStep = 0.01;
  const Eigen::ArrayXd steps = kStep * observed.array().max(0).sqrt().min(observed.array());
  Rng rng(Key().with("directions"));
  double sum = 0;
  for (int direction = 0; direction < kDirections; ++direction) {
    const Eigen::ArrayXd moves =
        steps.unaryExpr([&](double step) { return rng.below(2) == 0 ? step : -step; });
    const Eigen::ArrayXd changes = refold(observed.array() + moves) - refolded;
    sum += (steps > 0).select(changes / moves, 0).sum();
  }
  return sum / kDirections;
}

}  // namespace

ClassicalSolver::ClassicalSolver(const Detector& detector, const Method& method,
                                 const Params& params)
    : reached_((detector.response.sums.rowwise().sum().array() > 0).cast<double>()) {
  const Items visible = detector.visible_bins();
  const Matrix sums = detector.response.sums(Eigen::all, visible);
  const Vector sizes = sums.colwise().sum();
  efficiencies_ = detector.chances_of_observation()(visible);
  Response response{.training_shares = clip(sizes),
                    .matrix = sums.array().rowwise() / sizes.transpose().array(),
                    .class_sizes = sizes};
  if (detector.prior.size() > 0)
    response.start = clip(detector.prior(visible).cwiseProduct(efficiencies_));
  solver_ = method.solver(params, response);
  const Matrix contrasts = class_contrasts(response.matrix);
  for (const auto contrast : contrasts.colwise()) contrast.maxCoeff(&typical_cells_.emplace_back());
}

SpectrumFit ClassicalSolver::solve(const Vector& observed, const Vector& background) const {
  const Vector signal = (observed - background).cwiseMax(0).cwiseProduct(reached_);
  const double total = signal.sum();
  Sample sample;
  sample.assign(total > 0 ? Vector(signal / total) : signal, total);
  const Estimate estimate = solver_(sample);
  constexpr double kRoundingError = 1e-15;
  const Vector shares = (estimate.shares.array() < kRoundingError).select(0, estimate.shares);
  // A toy experiment without events still needs shares.
  return {.counts = std::max(total, kLeastExpected) * shares.cwiseQuotient(efficiencies_),
          .stop = estimate.stop};
}

Matrix ClassicalSolver::gain(const Vector& observed, const Vector& background, int threads) const {
  const Vector counts = solve(observed, background).counts;
  Matrix gain(counts.size(), observed.size());
  for_each_number(count_of(observed), threads, [&](int cell) {
    const auto slope = [&](double step) -> Vector {
      Vector moved = observed;
      moved[cell] += step;
      return (solve(moved, background).counts - counts) / step;
    };
    const double step = 1e-3 * std::sqrt(std::abs(observed[cell]) + 1);
    gain.col(cell) = slope(step);
    if (observed[cell] - step < background[cell]) return;
    // A stopping rule makes the solution discontinuous, so take the smaller one-sided difference.
    if (const Vector other = slope(-step); other.norm() < gain.col(cell).norm())
      gain.col(cell) = other;
  });
  return gain;
}

Vector ClassicalSolver::with_pseudo_events(const Vector& observed, const Vector& background,
                                           const Vector& events, int threads) const {
  Vector counts(efficiencies_.size());
  for_each_number(count_of(typical_cells_), threads, [&](int bin) {
    Vector more = observed.cwiseMax(background);
    more[typical_cells_[bin]] += events[typical_cells_[bin]];
    counts[bin] = solve(more, background).counts[bin];
  });
  return counts;
}

Params choose_regularisation(const Detector& detector, const Folding& folding,
                             const UnfoldingMethod& method, const Histogram<Vector>& measured) {
  constexpr int kPatience = 4;  // The search ends after so many clearly worse values.
  const Vector& observed = measured.sums;
  const Background total = detector.total_background(observed);
  const Vector& background = total.counts;
  // The response's error downweights cells, at a pilot estimate of the spectrum.
  const Method& ibu = method_named("ibu");
  const ClassicalSolver pilot(detector, ibu, with_defaults(ibu.params, {}));
  const CountLikelihood likelihood(measured, total, folding,
                                   folding.even_slices(pilot.solve(observed, background).counts));
  const double cost_of_parameter =
      std::max(2.0, std::log(observed.cwiseQuotient(likelihood.dispersions()).sum()));
  Params best;
  double least = std::numeric_limits<double>::infinity();
  int since_best = 0;
  for (const Value& strength : strengths_to_try(method.automatic)) {
    Params params = method.params;
    params.set(method.automatic, strength);
    const ClassicalSolver solver(detector, *method.kind, params);
    const auto refold = [&](const Vector& counts) -> Vector {
      return folding.response * solver.solve(counts, background).counts + background;
    };
    const Vector refolded = refold(observed);
    // Least squares may clip a bin to 0, and the few events near it should not decide alone.
    const double criterion = likelihood.deviances(refolded.cwiseMax(observed / 100)).sum() +
                             cost_of_parameter * effective_parameters(refold, observed, refolded);
    if (criterion < least) {
      best = params;
      least = criterion;
      since_best = 0;
    } else if (criterion > least + cost_of_parameter && ++since_best == kPatience) {
      break;
    }
  }
  return best;
}

}  // namespace ordq
