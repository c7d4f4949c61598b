#include "infer/sample_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/cell_text.hpp"

namespace ordq {
namespace {

/// A year and then further numbers, as in `2024-9-15` or `2024 Q3`; but no fraction of a year.
bool is_period(const std::string& name) {
  const Reals runs = digit_runs(name);
  const bool fraction = parse_number(name) && runs.back() > 12;
  return name.find_first_not_of("0123456789") == 4 && runs.size() > 1 && !fraction &&
         name.find_first_not_of("0123456789-./: QWMT") == std::string::npos;
}

/// pandas writes whole numbers with `.0` once their column has a gap.
std::string key_of_value(const std::string& value) {
  return value.ends_with(".0") && parse_number(value) ? value.substr(0, value.size() - 2)
                                                      : casefold(value);
}

}  // namespace

Labels SampleNames::of(const Rows& rows) {
  Partition samples;
  for (const std::string& value : rows.groups) {
    const auto [spelling, is_new] = by_spelling_.try_emplace(value);
    if (is_new) {
      spelling->second =
          by_folded_.try_emplace(key_of_value(value), count_of(names_)).first->second;
      if (spelling->second == count_of(names_)) names_.push_back(value);
    }
    if (count_of(names_) > kMost) {
      throw InputError(
          "the column of " + option("by") + " has more than " + counted(kMost, "value"),
          rows.place(count_of(samples)),
          "name a coarser column, such as the month in place of the time");
    }
    samples.push_back(spelling->second);
  }
  return samples;
}

Items SampleNames::order() const {
  Items order = all_items(count_of(names_));
  const auto all_are = [&](auto condition) {
    return std::ranges::all_of(
        names_, [&](const std::string& name) { return is_missing(name) || condition(name); });
  };
  if (all_are(is_period)) {
    std::ranges::stable_sort(order, {}, [&](int i) { return digit_runs(names_[i]); });
  } else if (all_are([](const std::string& name) { return parse_number(name).has_value(); })) {
    std::ranges::stable_sort(order, {}, [&](int i) { return parse_number(names_[i]); });
  }
  return order;
}

}  // namespace ordq
