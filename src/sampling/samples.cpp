#include "sampling/samples.hpp"

#include <algorithm>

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

}  // namespace

std::vector<int> SampleSeries::counts(int sample) const {
  if (origin == Origin::kListed)
    return apportion(listed->row(sample), size, std::vector(classes, 0),
                     std::vector(classes, size));
  Rng rng(seed.with("shares", sample));
  if (origin == Origin::kNatural) return natural_counts(pool_sizes, size, rng);
  // Kraemer: the gaps between sorted uniform numbers are uniform on the simplex.
  Vector points(classes + 1);
  for (double& point : points) point = rng.uniform();
  points[0] = 0;
  points[classes] = 1;
  std::ranges::sort(span_of(points));
  return apportion(points.tail(classes) - points.head(classes), size,
                   std::vector(classes, min_per_class), std::vector(classes, size));
}

Matrix SampleSeries::shares(int first, int many) const {
  Matrix shares(many, classes);
  for (int i = 0; i < many; ++i) shares.row(i) = as_vector(counts(first + i)) / size;
  return shares;
}

std::vector<Items> SampleSeries::draw(int first, int many, std::vector<Items> members) const {
  std::vector<Items> samples(many);
  for (int i = 0; i < many; ++i) {
    const std::vector<int> wanted = counts(first + i);
    Rng rng(seed.with("items", first + i));
    samples[i].reserve(size);
    for (int label = 0; label < classes; ++label) {
      draw_class(members[label], wanted[label], rng, samples[i]);
    }
  }
  return samples;
}

}  // namespace ordq
