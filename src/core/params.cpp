#include "core/params.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "core/text.hpp"

namespace ordq {
namespace {

bool contains(const Range& range, double number) {
  if (range.or_zero && number == 0) return true;
  return std::isfinite(number) && (range.open_low ? number > range.low : number >= range.low) &&
         (range.open_high ? number < range.high : number <= range.high);
}

std::string describe(const Range& range) {
  if (std::isinf(range.low)) return "";
  if (std::isinf(range.high)) {
    return fmt::format(" {} {}", range.open_low ? "above" : "of at least", range.low);
  }
  return fmt::format(" from {}{} to {}{}{}", range.open_low ? "above " : "", range.low,
                     range.open_high ? "below " : "", range.high, range.or_zero ? ", or 0" : "");
}

std::optional<Value> default_of(const Param& param, const Params& others) {
  return param.derive ? param.derive(others) : param.default_value;
}

}  // namespace

void Params::erase(std::string_view name) {
  std::erase_if(values_, [&](const auto& entry) { return entry.first == name; });
}

void Params::set(std::string name, Value value) {
  erase(name);
  values_.emplace_back(std::move(name), std::move(value));
}

const Value* Params::find(std::string_view name) const {
  for (const auto& [key, value] : values_) {
    if (key == name) return &value;
  }
  return nullptr;
}

const Value& Params::at(std::string_view name) const {
  const Value* value = find(name);
  if (value == nullptr) throw std::logic_error(fmt::format("no parameter `{}`", name));
  return *value;
}

std::string Params::text() const {
  std::string text;
  for (const auto& [name, value] : values_) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, to_text(value));
  }
  return text;
}

std::optional<Value> Param::accept(const Value& value) const {
  const auto* whole = std::get_if<std::int64_t>(&value);
  const auto* real = std::get_if<double>(&value);
  if (whole != nullptr || real != nullptr) {
    const double number = whole != nullptr ? static_cast<double>(*whole) : *real;
    if (!contains(range, number)) return std::nullopt;
    if (std::holds_alternative<double>(default_value)) return number + 0.0;  // -0 becomes 0.

    if (!std::holds_alternative<std::int64_t>(default_value)) return std::nullopt;
    if (whole != nullptr) return value;
    const bool exact = number == std::rint(number) && std::abs(number) < 0x1p53;
    return exact ? std::optional<Value>(static_cast<std::int64_t>(number)) : std::nullopt;
  }
  if (value.index() != default_value.index()) return std::nullopt;
  if (choices.empty()) return value;
  const auto& word = std::get<std::string>(value);
  if (position_in(choices, word)) return value;
  const auto choice = std::ranges::find(choices, casefold(word));
  return choice == choices.end() ? std::nullopt : std::optional<Value>(*choice);
}

std::string Param::requirement() const {
  if (std::holds_alternative<bool>(default_value)) return "`true` or `false`";
  if (std::holds_alternative<double>(default_value)) return "a number" + describe(range);
  if (std::holds_alternative<std::int64_t>(default_value))
    return "a whole number" + describe(range);
  if (choices.empty()) return "text in quotes";
  Names visible = choices;
  for (std::string& choice : visible) {
    if (trim(choice).empty()) choice = to_literal({choice});
  }
  return listed(visible, "or");
}

Param real_param(std::string name, double default_value, Range range, std::string help) {
  return {.name = std::move(name),
          .default_value = default_value,
          .help = std::move(help),
          .range = range};
}

Param integer_param(std::string name, std::int64_t default_value, Range range, std::string help) {
  return {.name = std::move(name),
          .default_value = default_value,
          .help = std::move(help),
          .range = range};
}

Param flag_param(std::string name, bool default_value, std::string help) {
  return {.name = std::move(name), .default_value = default_value, .help = std::move(help)};
}

Param text_param(std::string name, std::string default_value) {
  return {.name = std::move(name), .default_value = std::move(default_value)};
}

Param choice_param(std::string name, Names choices, std::string help) {
  return {.name = std::move(name),
          .default_value = choices.front(),
          .help = std::move(help),
          .choices = std::move(choices)};
}

ParamTable operator+(ParamTable first, const ParamTable& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Params with_defaults(const ParamTable& table, const Params& given) {
  Params params;
  for (const Param& param : table) {
    if (param.only_with && *params.find(param.only_with->first) != param.only_with->second)
      continue;
    const Value* value = given.find(param.name);
    const std::optional<Value> chosen = value != nullptr ? *value : default_of(param, given);
    if (chosen) params.set(param.name, *chosen);
  }
  return params;
}

std::string identity(const ParamTable& table, const Params& params) {
  Params changed;
  for (const Param& param : table) {
    const Value* value = params.find(param.name);
    if (value != nullptr && *value != default_of(param, params)) changed.set(param.name, *value);
  }
  return changed.text();
}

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
