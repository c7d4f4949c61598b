#include "core/axes.hpp"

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

double count_settings(const Axes& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

Axes completed(Axes given, const Axes& usual) {
  for (const Axis& axis : usual) {
    if (find_named(given, axis.name) == nullptr) given.push_back(axis);
  }
  return given;
}

}  // namespace ordq
