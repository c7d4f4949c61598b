#include "infer/by_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <ranges>

#include "table/cell_text.hpp"

namespace ordq {
namespace {

std::optional<Period> period_in(const std::string& given) {
  const std::size_t colon = given.rfind(':');
  if (colon == std::string::npos || colon == 0) return std::nullopt;
  const std::optional<int> found = position_in(period_names(), given.substr(colon + 1), casefold);
  return found ? std::optional(static_cast<Period>(*found)) : std::nullopt;
}

/// A year and then further numbers, as in `2024-9-15` or `2024 Q3`; but no fraction of a year.
bool starts_with_year(const std::string& name) {
  const Reals runs = digit_runs(name);
  const bool fraction = parse_number(name) && runs.back() > 12;
  return name.find_first_not_of("0123456789") == 4 && runs.size() > 1 && !fraction &&
         name.find_first_not_of("0123456789-./: QWMT") == std::string::npos;
}

/// Of such a name, in years.
double time_of(const std::string& name) {
  constexpr std::array kPartsOfEach{31.0, 24.0, 60.0, 60.0, 1e9};
  const Reals runs = digit_runs(name);
  double unit = 1.0 / 12;
  if (name.find('Q') != std::string::npos) unit = 1.0 / 4;
  if (name.find('W') != std::string::npos) unit = 1.0 / 53;
  double years = runs[0] + unit * runs[1];
  for (std::size_t i = 2; i < std::min(runs.size(), kPartsOfEach.size() + 2); ++i) {
    unit /= kPartsOfEach.at(i - 2);
    years += unit * runs[i];
  }
  return years;
}

/// From 0.
std::optional<int> month_named(const std::string& name) {
  std::tm fields{};
  const char* rest = strptime(name.c_str(), "%b", &fields);
  return rest != nullptr && *rest == '\0' ? std::optional(fields.tm_mon) : std::nullopt;
}

template <class Condition>
bool all_present_are(const Names& values, const Condition& condition) {
  return std::ranges::all_of(
      values, [&](const std::string& value) { return is_missing(value) || condition(value); });
}

template <class PlaceOf>
Reals places_of(const Names& values, const PlaceOf& place_of) {
  return column_of<Reals>(values, [&](const std::string& value) {
    return is_missing(value) ? std::nan("") : place_of(value);
  });
}

}  // namespace

ExtraColumn ByColumn::column_to_read(const std::string& given) {
  return {.option = "by",
          .name = given,
          .other_name = period_in(given) ? given.substr(0, given.rfind(':')) : ""};
}

ByColumn::ByColumn(std::string given, int position, const std::string& date_order)
    : given_(std::move(given)),
      position_(position),
      period_(period_in(given_)),
      dates_(period_ ? column_to_read(given_).other_name : given_, date_order) {}

Partition ByColumn::codes_of(const Rows& rows, const Rereading& reread) {
  const Column& column = rows.extras[position_];
  if (casefold(column.name) == casefold(given_)) period_.reset();
  note_declared_order(column);
  Partition codes;
  Partition of_spelling(column.spellings.size(), -1);
  for (int row = 0; row < rows.count(); ++row) {
    int unknown = -1;
    int& code = column.is_word(row) ? of_spelling[column.words[row]] : unknown;
    if (code < 0)
      code = period_ ? code_of_date(rows, row, reread) : code_of_value(column.text(row));
    codes.push_back(code);
  }
  return codes;
}

void ByColumn::note_declared_order(const Column& column) {
  if (!column.ordered && column.aliases.empty()) return;
  aliases_.insert(column.aliases.begin(), column.aliases.end());
  for (const std::string& level : column.levels) {
    const auto code = aliases_.contains(level) ? parse_number(aliases_[level]) : std::nullopt;
    declared_places_.try_emplace(level, code.value_or(count_of(declared_places_)));
  }
}

int ByColumn::code_of_value(const std::string& value) {
  const auto [spelling, is_new] = by_spelling_.try_emplace(value);
  if (is_new) {
    spelling->second = by_folded_.try_emplace(folded_value(value), count_of(values_)).first->second;
    if (spelling->second == count_of(values_)) values_.push_back(value);
  }
  return spelling->second;
}

void ByColumn::look_at_all_dates(const Rows& rows) {
  for (int row = 0; row < rows.count(); ++row) {
    if (const std::string text = rows.extras[position_].text(row); !is_missing(text))
      dates_.readings(text, [&] { return rows.place(row); });
  }
}

int ByColumn::code_of_date(const Rows& rows, int row, const Rereading& reread) {
  const std::string text = rows.extras[position_].text(row);
  if (is_missing(text)) return code_of_value("");
  const Period period = period_.value_or(Period::kDay);
  const auto number_of = [&](const Date& date) { return number_of_period(date, period); };
  std::vector<Date> dates;
  const auto is_settled = [&] {
    dates = dates_.readings(text, [&] { return rows.place(row); });
    return std::ranges::count(dates, number_of(dates.front()), number_of) == std::ssize(dates);
  };
  if (!is_settled()) {
    look_at_all_dates(rows);
    if (reread && !is_settled()) reread([&](const Rows& part) { look_at_all_dates(part); });
    if (!is_settled()) dates_.refuse_as_ambiguous(text, rows.place(row));
  }
  if (dates.front().month_only && period < Period::kMonth)
    throw InputError(fmt::format("the date {} has no day", ticked(text)), rows.place(row),
                     "group by month, quarter or year");
  const auto [entry, is_new] = by_period_.try_emplace(number_of(dates.front()));
  if (is_new) entry->second = code_of_value(name_of_period(entry->first, period));
  return entry->second;
}

bool ByColumn::holds_timestamps() const {
  return !period_ && all_present_are(values_, DateReader::can_read);
}

Reals ByColumn::days_of_values() {
  const auto days_of = [&](const std::string& value) {
    return column_of<Reals>(dates_.readings(value, [] { return Place{}; }), [](const Date& date) {
      return number_of_period(date, Period::kDay) + date.time_of_day;
    });
  };
  places_of(values_, [&](const std::string& value) { return days_of(value).front(); });
  return places_of(values_, [&](const std::string& value) {
    const Reals days = days_of(value);
    if (std::ranges::min(days) < std::ranges::max(days)) dates_.refuse_as_ambiguous(value, {});
    return days.front();
  });
}

std::optional<Reals> ByColumn::declared_order(bool are_months) const {
  const auto is_declared = [&](const std::string& own) { return declared_places_.contains(own); };
  if (!all_present_are(values_, is_declared)) return std::nullopt;
  // Stata's `encode` numbers the months by the alphabet.
  if (are_months && std::ranges::is_sorted(declared_places_ | std::views::values))
    return std::nullopt;
  return places_of(values_, [&](const std::string& own) { return declared_places_.at(own); });
}

std::optional<ByColumn::Scale> ByColumn::scale(bool needs_time) {
  const auto calendar = [](Reals places) { return Scale{std::move(places), true}; };
  if (period_) {
    Reals numbers(values_.size(), std::nan(""));
    for (const auto& [number, code] : by_period_) numbers[code] = number;
    return calendar(numbers);
  }
  if (needs_time && holds_timestamps()) return calendar(days_of_values());
  if (all_present_are(values_, starts_with_year)) return calendar(places_of(values_, time_of));
  if (all_present_are(values_, [](const std::string& value) { return parse_number(value); })) {
    const auto number = [](const std::string& value) { return parse_number(value).value_or(0); };
    return Scale{.places = places_of(values_, number), .is_calendar = false};
  }
  const bool are_months = needs_time && all_present_are(values_, month_named);
  if (const std::optional<Reals> places = declared_order(are_months))
    return Scale{.places = *places, .is_calendar = are_months};
  if (!are_months) return std::nullopt;
  return calendar(places_of(
      values_, [](const std::string& value) { return 1.0 * month_named(value).value_or(0); }));
}

}  // namespace ordq
