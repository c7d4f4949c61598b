#include "sampling/samples.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "sampling/apportion.hpp"

namespace ordq {
namespace {

/// Appends the first `count` of a fresh shuffle, and leaves `members` as it was.
void draw_class(Items& members, int count, Rng& rng, Items& sample) {
  const int distinct = std::min(count, count_of(members));
  Items sources(distinct);
  for (int i = 0; i < distinct; ++i) sources[i] = rng.shuffle_step(members, i);
  for (int left = count; left > 0; left -= distinct) {
    sample.insert(sample.end(), members.begin(), members.begin() + std::min(left, distinct));
  }
  for (int i = distinct - 1; i >= 0; --i) std::swap(members[i], members[sources[i]]);
}

/// Draws without replacement; a pool that runs out is filled again.
std::vector<int> natural_counts(const std::vector<int>& pool_sizes, int size, Rng rng) {
  const int total = std::reduce(pool_sizes.begin(), pool_sizes.end());
  std::vector<int> counts;
  counts.reserve(pool_sizes.size());
  for (const int own : pool_sizes) counts.push_back(size / total * own);
  std::vector<int> left = pool_sizes;
  for (int drawn = 0; drawn < size % total; ++drawn) {
    int label = 0;
    for (int position = rng.below(total - drawn); position >= left[label]; ++label)
      position -= left[label];
    --left[label];
    ++counts[label];
  }
  return counts;
}

/// Kraemer: the gaps between sorted uniform numbers are uniform on the simplex.
Vector uniform_point(int classes, Rng& rng) {
  Vector points(classes + 1);
  for (double& point : points) point = rng.uniform();
  points[0] = 0;
  points[classes] = 1;
  std::ranges::sort(span_of(points));
  return points.tail(classes) - points.head(classes);
}

Vector dirichlet_point(int classes, double concentration, Rng& rng) {
  Vector logs(classes);
  for (double& value : logs) value = rng.log_gamma(concentration);
  const double largest = logs.maxCoeff();
  const Vector weights = logs.unaryExpr([&](double value) { return std::exp(value - largest); });
  return weights / weights.sum();
}

Vector random_point(int classes, const DrawRules& rules, Rng& rng) {
  Vector shares = (1 - 2 * rules.margin) *
                  (rules.concentration == 1 ? uniform_point(classes, rng)
                                            : dirichlet_point(classes, rules.concentration, rng));
  shares[0] += rules.margin;
  shares[classes - 1] += rules.margin;
  return shares;
}

/// The next division of the same total in lexicographic order; false after the last.
bool advance(std::vector<int>& steps) {
  int last = count_of(steps) - 1;
  while (last > 0 && steps[last] == 0) --last;
  if (last == 0) return false;
  ++steps[last - 1];
  const int rest = std::exchange(steps[last], 0) - 1;
  steps.back() = rest;
  return true;
}

}  // namespace

std::vector<int> SampleSeries::counts(int sample) const {
  const std::vector most(classes, size);
  if (listed->shares.rows() > 0)
    return apportion(listed->shares.row(sample), size_of(sample), std::vector(classes, 0), most);
  Rng rng(seed.with("shares", sample));
  if (origin == Origin::kNatural) return natural_counts(pool_sizes, size, rng);
  return apportion(random_point(classes, rules, rng), size,
                   std::vector(classes, rules.min_per_class), most);
}

Matrix SampleSeries::shares(int first, int many) const {
  Matrix shares(many, classes);
  for (int i = 0; i < many; ++i) shares.row(i) = as_vector(counts(first + i)) / size_of(first + i);
  return shares;
}

std::vector<Items> SampleSeries::draw(int first, int many, std::vector<Items> members) const {
  if (origin == Origin::kGroups)
    return {listed->items.begin() + first, listed->items.begin() + first + many};
  std::vector<Items> samples(many);
  for (int i = 0; i < many; ++i) {
    const std::vector<int> wanted = counts(first + i);
    Rng rng(seed.with("items", first + i));
    samples[i].reserve(size);
    for (int label = 0; label < classes; ++label) {
      Items& own = members[label];
      if (!rules.replace) draw_class(own, wanted[label], rng, samples[i]);
      for (int drawn = 0; rules.replace && drawn < wanted[label]; ++drawn)
        samples[i].push_back(own[rng.below(count_of(own))]);
    }
  }
  return samples;
}

SampleSeries series_of(std::vector<Items> samples, const Labels& labels, int classes) {
  SampleSeries series{.classes = classes, .origin = Origin::kGroups, .count = count_of(samples)};
  ListedSamples& listed = *series.listed;
  listed.shares.resize(series.count, classes);
  for (const Items& items : samples) {
    listed.shares.row(count_of(listed.sizes)) =
        as_vector(class_sizes(pick(labels, items), classes)) / count_of(items);
    series.size = std::max(series.size, listed.sizes.emplace_back(count_of(items)));
  }
  listed.items = std::move(samples);
  return series;
}

double grid_size(int classes, int points) {
  double size = 1;  // The binomial coefficient of points + classes - 2 and classes - 1.
  for (int i = 1; i < classes; ++i) size = std::rint(size * (points - 1 + i) / i);
  return size;
}

Matrix grid_of_shares(int classes, int points, int repeats) {
  Matrix shares(std::llround(grid_size(classes, points)) * repeats, classes);
  std::vector<int> steps(classes);
  steps.back() = points - 1;
  for (Index row = 0; row == 0 || advance(steps); row += repeats)
    shares.middleRows(row, repeats).rowwise() = as_vector(steps).transpose() / (points - 1);
  return shares;
}

}  // namespace ordq
