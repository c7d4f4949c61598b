#include "data/friedman.hpp"

#include <fmt/format.h>

#include <array>

#include "core/random.hpp"

namespace ordq {

Table friedman_table(int rows, const Key& seed) {
  constexpr int kInputs = 10;
  Table table{.file = "generator `friedman`"};
  for (int j = 1; j <= kInputs; ++j) table.columns.push_back({.name = fmt::format("X{}", j)});
  table.columns.push_back({.name = "Y"});
  Rng rng(seed);
  for (int row = 0; row < rows; ++row) {
    std::array<double, kInputs> x{};
    for (int j = 0; j < kInputs; ++j) table.columns[j].numbers.push_back(x[j] = rng.uniform());
    table.columns.back().numbers.push_back(10 * std::sin(std::numbers::pi * x[0] * x[1]) +
                                           20 * (x[2] - 0.5) * (x[2] - 0.5) + 10 * x[3] + 5 * x[4] +
                                           rng.normal());
    table.lines.push_back(row + 1);
  }
  return table;
}

}  // namespace ordq
