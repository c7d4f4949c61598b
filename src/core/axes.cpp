#include "core/axes.hpp"

#include <set>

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
  // Removes the duplicates that arise where a parameter has no effect.
  std::vector<Params> distinct;
  std::set<std::string> seen;
  for (const Params& setting : settings) {
    Params filled = with_defaults(table, setting);
    if (seen.insert(filled.text()).second) distinct.push_back(std::move(filled));
  }
  return distinct;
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
