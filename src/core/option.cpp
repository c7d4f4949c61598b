#include "core/option.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ordq {
namespace {

/// The entries of a field, which has one, at most one, or any number of them.
template <class Entry>
std::vector<Entry> entries_of(const Entry& field) {
  return {field};
}
template <class Entry>
std::vector<Entry> entries_of(const std::optional<Entry>& field) {
  return field ? std::vector{*field} : std::vector<Entry>();
}
template <class Entry>
std::vector<Entry> entries_of(const std::vector<Entry>& field) {
  return field;
}

template <class Field>
using EntryOf = typename decltype(entries_of(std::declval<Field>()))::value_type;

template <class Entry>
Value value_of(const Entry& entry) {
  if constexpr (std::is_same_v<Entry, char>) {
    return std::string(1, entry);
  } else {
    return entry;
  }
}

template <class Entry>
Entry entry_of(const Value& value) {
  if constexpr (std::is_same_v<Entry, char>) {
    return std::get<std::string>(value).front();
  } else if constexpr (std::is_same_v<Entry, int>) {
    return static_cast<int>(std::get<std::int64_t>(value));
  } else {
    return std::get<Entry>(value);
  }
}

Value accepted(const Param& param, const Value& value) {
  if (const std::optional<Value> allowed = param.accept(value)) return *allowed;
  const bool is_word = std::holds_alternative<std::string>(value);
  throw InputError(
      option(param.name) + " cannot be " + (is_word ? ticked(to_text(value)) : to_text(value)), {},
      "give " + param.requirement());
}

}  // namespace

bool Option::is_list() const {
  return std::holds_alternative<Names*>(field) ||
         std::holds_alternative<std::vector<double>*>(field);
}

Param Option::param() const {
  const std::vector<Value> own = values();
  const auto zero = []<class Held>(Held* /*held*/) {
    using Entry = EntryOf<Held>;
    return std::is_same_v<Entry, char> ? Value(std::string()) : value_of(Entry{});
  };
  return {.name = name,
          .default_value = own.empty() || is_list() ? std::visit(zero, field) : own.front(),
          .help = help,
          .range = range,
          .choices = choices,
          .derived_default = default_text};
}

std::vector<Value> Option::values() const {
  std::vector<Value> found;
  std::visit(
      [&]<class Held>(const Held* held) {
        for (const auto& entry : entries_of(*held)) found.push_back(value_of<EntryOf<Held>>(entry));
      },
      field);
  if (!is_list()) std::erase(found, Value(std::string()));
  return found;
}

void Option::set(const std::vector<Value>& values) const {
  if (!is_list() && values.size() > 1)
    throw InputError(option(name) + " cannot be a list", {}, "give one value");
  const Param allowed = param();
  std::visit(
      [&]<class Held>(Held* held) {
        Held replacement{};
        for (const Value& value : values) {
          auto entry = entry_of<EntryOf<Held>>(accepted(allowed, value));
          if constexpr (std::is_same_v<Held, std::vector<EntryOf<Held>>>) {
            replacement.push_back(std::move(entry));
          } else {
            replacement = std::move(entry);
          }
        }
        *held = std::move(replacement);
      },
      field);
}

OptionTable operator+(OptionTable first, const OptionTable& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

OptionTable options_in(unsigned front_end, OptionTable table) {
  std::erase_if(table, [&](const Option& own) { return !own.is_in(front_end); });
  return table;
}

OptionTable options_named(const Names& names, const OptionTable& table) {
  OptionTable named;
  for (const std::string& name : names) {
    const Option* own = find_named(table, name);
    if (own == nullptr) throw std::logic_error("there is no option " + ticked(name));
    named.push_back(*own);
  }
  return named;
}

bool exclude_each_other(const OptionTable& table, std::string_view first, std::string_view second) {
  return std::ranges::any_of(table, [&](const Option& own) {
    return (own.name == first && position_in(own.excludes, second)) ||
           (own.name == second && position_in(own.excludes, first));
  });
}

void check_options(const OptionTable& table, const OptionTable& defaults, Problems& problems) {
  const auto is_given = [&](const std::string& name) {
    const Option* own = find_named(table, name);
    return own != nullptr && own->values() != find_named(defaults, name)->values();
  };
  for (const Option& own : table) {
    if (!is_given(own.name)) continue;
    try {
      own.set(own.values());
    } catch (const InputError& error) {
      for (const auto& [cause, place, fix] : error.problems()) problems.add(cause, place, fix);
    }
    if (!own.needs.empty() && !is_given(own.needs))
      problems.add(option(own.name) + " has no effect without " + option(own.needs), {},
                   "add the one, or remove the other");
    for (const std::string& other : own.excludes) {
      if (is_given(other))
        problems.add(option(own.name) + " and " + option(other) + " exclude each other", {},
                     "remove one of them");
    }
  }
}

std::string flags_of(const Option& option) {
  if (!option.flag.empty()) return option.flag;
  std::string flag = "--" + option.name;
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::optional<std::string> flag_in(const OptionTable& table, const OptionRef& option) {
  const Option* known = find_named(table, option.key);
  if (known != nullptr && !known->is_in(kInCommand)) return std::nullopt;
  const Option unknown{.name = option.key, .field = {}, .help = {}};
  const Names flags = parts_of(flags_of(known != nullptr ? *known : unknown), ',');
  const bool turns_on = option.values == std::vector<Value>{true};
  std::string text = turns_on ? flags.front() : flags.back();
  std::erase(text, '!');
  for (char separator = ' '; const Value& value : option.values) {
    if (std::holds_alternative<bool>(value)) continue;
    const std::string word = to_text(value);
    const bool bare = word.size() > 1 && word.find(' ') == std::string::npos;
    text += std::exchange(separator, ',') + (bare ? word : to_literal({value}));
  }
  return fmt::format("`{}`", text);
}

}  // namespace ordq
