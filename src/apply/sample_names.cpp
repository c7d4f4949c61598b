#include "apply/sample_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/cell_text.hpp"

namespace ordq {

Labels SampleNames::of(const Rows& rows) {
  Labels samples;
  for (const std::string& value : rows.groups) {
    const auto [spelling, is_new] = by_spelling_.try_emplace(value);
    if (is_new) {
      spelling->second = by_folded_.try_emplace(fold(value), count_of(names_)).first->second;
      if (spelling->second == count_of(names_)) names_.push_back(value);
    }
    if (count_of(names_) > kMost) {
      throw InputError(
          fmt::format("the column of `--by` has more than {}", counted(kMost, "value")),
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
        names_, [&](const std::string& name) { return name.empty() || condition(name); });
  };
  if (all_are([](const std::string& name) { return parse_number(name).has_value(); })) {
    std::ranges::stable_sort(order, {}, [&](int i) { return parse_number(names_[i]); });
  } else if (all_are([](const std::string& name) {
               return name.find_first_not_of("0123456789") == 4;
             })) {
    // Of two with one year, the shorter has the lower month: 2024-9 precedes 2024-10.
    const bool padded = all_are([&](const std::string& name) {
      return name.size() > 8 || name.size() == names_.front().size();
    });
    std::ranges::sort(order, {}, [&](int i) {
      return std::tuple(names_[i].substr(0, 4), padded ? 0 : names_[i].size(), names_[i]);
    });
  }
  return order;
}

}  // namespace ordq
