#pragma once

#include "core/params.hpp"

namespace ordq {

/// The values that a grid tries for one parameter.
struct Axis {
  std::string name;
  std::vector<Value> values;
};
using Axes = std::vector<Axis>;

/// Every combination of the axes' values, with defaults filled in. The last axis varies fastest.
std::vector<Params> expand(const ParamTable& table, const Axes& axes);

/// The number of those combinations, which may exceed any integer.
double count_settings(const Axes& axes);

/// `given`, and those of `usual` whose parameters it does not name.
Axes completed(Axes given, const Axes& usual);

}  // namespace ordq
