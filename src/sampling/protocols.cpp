#include "sampling/protocols.hpp"

#include <algorithm>
#include <cstdint>

namespace ordq {

Items Protocol::members(const SampleSeries& series) const {
  const int count = series.count;
  Items order = all_items(count);
  if (!ordinal()) return order;
  // Whole counts make equal values exactly equal, so that ties go by index.
  std::vector<double> values(count);
  for (const int sample : order) values[sample] = smoothness(as_vector(series.counts(sample)));
  std::ranges::stable_sort(order, {}, [&](int sample) { return values[sample]; });
  Items chosen(order.begin() + std::int64_t{count} * from_percent / 100,
               order.begin() + std::int64_t{count} * to_percent / 100);
  std::ranges::sort(chosen);
  return chosen;
}

const std::vector<Protocol>& all_protocols() {
  static const std::vector<Protocol> protocols{
      {.name = "app", .label = "APP"},
      {.name = "app-oq", .label = "APP-OQ", .to_percent = 20},
      {.name = "given", .label = "given", .origin = Origin::kListed}};
  return protocols;
}

double smoothness(const Vector& values) {
  double sum = 0;
  for (Index i = 1; i + 1 < values.size(); ++i) {
    const double bend = values[i - 1] - 2 * values[i] + values[i + 1];
    sum += bend * bend;
  }
  return sum / 2;
}

}  // namespace ordq
