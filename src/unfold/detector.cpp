#include "unfold/detector.hpp"

#include <fmt/format.h>

#include "data/classes.hpp"

namespace ordq {

Items Detector::visible_bins() const {
  const Vector seen = response.sums.colwise().sum();
  Items visible = all_items(bins());
  std::erase_if(visible, [&](int bin) { return seen[bin] == 0; });
  return visible;
}

Folding Detector::folding() const {
  const Items visible = visible_bins();
  const Matrix sums = response.sums(Eigen::all, visible);
  const Vector chances = efficiencies(visible);
  const Vector seen = sums.colwise().sum();
  const Binning all = edges.size() > 0 ? bins_between(edges) : unit_bins(bins());
  Folding folding{.response = sums * chances.cwiseQuotient(seen).asDiagonal(),
                  .bins = {.low = all.low(visible), .high = all.high(visible)}};
  if (response.squares.size() == 0) return folding;
  const Vector factors = is_simulated() ? Vector::Ones(chances.size()) : chances;
  const Vector per_total = chances.cwiseQuotient(factors).cwiseQuotient(seen);
  const Matrix squares = response.squares(Eigen::all, visible);
  Vector total_squares = squares.colwise().sum();
  if (is_simulated()) total_squares += lost_squares(visible);
  folding.noise = {.fractions = sums * per_total.asDiagonal(),
                   .variances = squares * per_total.cwiseAbs2().asDiagonal(),
                   .total_variances = total_squares.cwiseProduct(per_total.cwiseAbs2()),
                   .factors = factors};
  return folding;
}

Vector Detector::other_causes(const Vector& observed) const {
  if (fakes.sums.size() == 0) return background;
  return background + std::max((observed - background).sum(), 0.0) * fakes.sums;
}

Background Detector::background_of(const Vector& observed) const {
  return {.counts = other_causes(observed),
          .error = background_error > 0 ? Vector(background_error * background) : Vector()};
}

Simulation Simulation::of_size(Index cells, Index bins) {
  return {.observed = {Matrix::Zero(cells, bins), Matrix::Zero(cells, bins)},
          .lost = {Vector::Zero(bins), Vector::Zero(bins)},
          .fakes = {Vector::Zero(cells), Vector::Zero(cells)},
          .strays = {Matrix::Zero(cells, 2), Matrix::Zero(cells, 2)}};
}

Detector detector_of(Simulation simulation, const std::string& source, Notices& notices) {
  auto& [observed, lost, fakes, strays] = simulation;
  Index negative = 0;
  const auto clear_negative = [&](auto& sums) {
    negative += (sums.array() < 0).count();
    sums = sums.cwiseMax(0);
  };
  clear_negative(observed.sums);
  clear_negative(lost.sums);
  clear_negative(fakes.sums);
  clear_negative(strays.sums);
  if (negative > 0)
    notices.push_back(warning(fmt::format(
        "the weights of {} have a negative sum in {}, taken as 0; wider bins avoid that", source,
        counted(negative, "cell"))));
  const Vector generated = observed.sums.colwise().sum().transpose() + lost.sums;
  Detector detector{.response = std::move(observed),
                    .lost_squares = lost.squares,
                    .background = Vector::Zero(fakes.sums.size()),
                    .prior = generated};
  const Items visible = detector.visible_bins();
  if (visible.empty())
    throw InputError("the response has no event that is observed within the bins", {.file = source},
                     "check the edges, and that the events have a true and a measured value");
  if (generated.maxCoeff() < 1e-80)
    throw InputError("the weights are too small to be squared", {.file = source},
                     "multiply them all by a power of ten");
  if (const double share = strays.sums.sum() / (strays.sums.sum() + detector.response.sums.sum());
      share > 0.1)
    notices.push_back(
        warning(fmt::format("{:.0f}% of the observed events in {} have a true value far outside "
                            "the edges; check its unit, or widen the edges",
                            100 * share, source)));
  for (Index side = 0; const int end : {visible.front(), visible.back()}) {
    detector.response.sums.col(end) += strays.sums.col(side);
    detector.response.squares.col(end) += strays.squares.col(side++);
  }
  const Vector seen = detector.response.sums.colwise().sum();
  detector.efficiencies = seen.cwiseQuotient(generated.cwiseMax(kLeastExpected));
  const double all = seen.sum() + fakes.sums.sum();
  detector.fakes = {.sums = fakes.sums / all, .squares = fakes.squares / (all * all)};
  return detector;
}

Detector detector_of(const Matrix& response) {
  const bool counts_events = response == response.array().round().matrix();
  return {.response = {.sums = response, .squares = counts_events ? response : Matrix()},
          .efficiencies = Vector::Ones(response.cols()),
          .background = Vector::Zero(response.rows())};
}

void require_size_limits(Index cells, Index bins, const Place& source) {
  constexpr Index kMostEntries = 10'000'000;
  if (bins >= 2 && bins <= kMostClasses && cells * bins <= kMostEntries) return;
  throw InputError(
      fmt::format("the response has {} and {}", counted(cells, "row"), counted(bins, "column")),
      source,
      fmt::format("give from 2 to {} classes, and at most {}", kMostClasses,
                  counted(kMostEntries, "count")));
}

}  // namespace ordq
