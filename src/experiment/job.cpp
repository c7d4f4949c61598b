#include "experiment/job.hpp"

#include <algorithm>

namespace ordq {

std::vector<Params> expand(const ParamTable& table, const Axes& axes) {
  std::vector<Params> settings(1);
  for (const Axis& axis : axes) {
    std::vector<Params> longer;
    for (const Params& setting : settings) {
      for (const Value& value : axis.values) longer.emplace_back(setting).set(axis.name, value);
    }
    settings = std::move(longer);
  }
  for (Params& setting : settings) setting = with_defaults(table, setting);
  return settings;
}

bool Job::uses(const ClassifierGrid& classifier) const {
  return std::ranges::any_of(methods, [&](const MethodGrid& method) {
    return std::ranges::count(method.classifiers, classifier.name) > 0;
  });
}

double count_settings(const Axes& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= count_of(axis.values);
  return count;
}

}  // namespace ordq
