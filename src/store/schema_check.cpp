#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/text.hpp"
#include "store/schema.hpp"

namespace ordq {
namespace {

using Extents = std::map<std::string, std::int64_t>;

/// Each of these returns what is wrong, or an empty text.
std::string check_form(const DatasetRule& rule, const Array& array, Extents& extents) {
  constexpr std::array<std::string_view, 3> kTypes{"real", "integer", "text"};
  if (kTypes[array.values.index()] != rule.type) {
    return fmt::format("is of type {}, not {}", kTypes[array.values.index()], rule.type);
  }
  if (array.shape.size() != rule.axes.size()) {
    return fmt::format("has {}, not {}", counted(std::ssize(array.shape), "dimension"),
                       rule.axes.size());
  }
  for (std::size_t i = 0; i < rule.axes.size(); ++i) {
    const std::int64_t expected = extents.try_emplace(rule.axes[i], array.shape[i]).first->second;
    if (array.shape[i] == expected) continue;
    return fmt::format("has {} along `{}`, where other datasets have {}", array.shape[i],
                       rule.axes[i], expected);
  }
  return "";
}

template <class Numbers>
std::string check_range(const DatasetRule& rule, const Numbers& values, const Extents& extents) {
  const double most =
      rule.index_of.empty() ? rule.most : static_cast<double>(extents.at(rule.index_of) - 1);
  for (const auto value : values) {
    const auto number = static_cast<double>(value);
    if (std::isnan(number) ? rule.may_be_nan
                           : std::isfinite(number) && number >= rule.least && number <= most)
      continue;
    return fmt::format("holds {}, which is out of range", value);
  }
  return "";
}

std::string check_shares(const Reals& values, std::int64_t width) {
  for (auto row = values.begin(); row != values.end(); row += width) {
    if (std::all_of(row, row + width, [](double value) { return std::isnan(value); })) continue;
    if (*std::min_element(row, row + width) >= 0 &&
        std::abs(std::reduce(row, row + width) - 1) < 1e-6)
      continue;
    return fmt::format("has a row that is no set of shares, number {}",
                       (row - values.begin()) / width);
  }
  return "";
}

std::string check_texts(const DatasetRule& rule, const Names& texts, const Record& record) {
  const Names& list = rule.member_of.empty() ? rule.one_of : record.texts(rule.member_of);
  const bool restricted = !rule.member_of.empty() || !list.empty();
  const std::set<std::string> allowed(list.begin(), list.end());
  std::set<std::string_view> seen;
  for (const std::string& text : texts) {
    if (!is_text(text)) return "holds text that is not UTF-8";
    if (restricted && !allowed.contains(text))
      return fmt::format("holds {}, not {}", ticked(text), listed(list, "or"));
    if (rule.unique && !seen.insert(text).second)
      return fmt::format("holds {} twice", ticked(text));
  }
  return "";
}

std::string check_values(const DatasetRule& rule, const Record& record, const Extents& extents) {
  if (rule.type == "text") return check_texts(rule, record.texts(rule.name), record);
  if (rule.type == "integer") return check_range(rule, record.integers(rule.name), extents);
  const std::string fault = check_range(rule, record.reals(rule.name), extents);
  return fault.empty() && rule.shares
             ? check_shares(record.reals(rule.name), extents.at(rule.axes.back()))
             : fault;
}

bool has_group_of(const Record& record, const std::string& dataset) {
  const std::string group = dataset.substr(0, dataset.rfind('/') + 1);
  const auto next = record.arrays().lower_bound(group);
  return next != record.arrays().end() && next->first.starts_with(group);
}

}  // namespace

Names Schema::violations(const Record& record) const {
  Names found;
  const auto note = [&](const DatasetRule& rule, const std::string& fault) {
    if (!fault.empty()) found.push_back(fmt::format("`/{}` {}", rule.name, fault));
  };
  std::vector<DatasetRule> rules = datasets;
  std::erase_if(rules, [&](const DatasetRule& rule) {
    return (rule.optional && !has_group_of(record, rule.name)) ||
           (rule.added_later && !record.has(rule.name));
  });
  Extents extents;
  for (const DatasetRule& rule : rules) {
    note(rule,
         record.has(rule.name) ? check_form(rule, record.array(rule.name), extents) : "is missing");
  }
  if (!found.empty()) return found;  // The rules on values refer to other datasets.
  for (const DatasetRule& rule : rules) note(rule, check_values(rule, record, extents));
  return found;
}

}  // namespace ordq
