#include "infer/time_scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "table/cell_text.hpp"

namespace ordq {
namespace {

Reals known_places(Reals places) {
  std::erase_if(places, [](double place) { return std::isnan(place); });
  return places;
}

bool is_monotone(const Reals& places) {
  return std::ranges::is_sorted(places) || std::ranges::is_sorted(places, std::greater());
}

/// The numbers of values such as `Q3` and `Q4`, which differ only in the number at their end.
std::optional<ByColumn::Scale> final_numbers(const Names& values) {
  ByColumn::Scale scale{.places = {}, .is_calendar = false};
  std::set<std::string> stems;
  for (const std::string& value : values) {
    const std::size_t start = value.find_last_not_of("0123456789") + 1;
    scale.places.push_back(parse_number(value.substr(start)).value_or(NAN));
    if (is_missing(value)) continue;
    if (start == value.size()) return std::nullopt;
    stems.insert(casefold(value.substr(0, start)));
  }
  return stems.size() == 1 ? std::optional(scale) : std::nullopt;
}

/// The quarters, months or weeks of a year, whichever these places can be.
double year_length(const ByColumn& column, const Reals& places) {
  const auto [least, most] = std::ranges::minmax(places);
  const auto is_quarter = [](const std::string& name) { return casefold(name).starts_with('q'); };
  if (most <= 4 &&
      (casefold(column.given()) == "quarter" || std::ranges::any_of(column.values(), is_quarter)))
    return 4;
  return std::max({most <= 12 ? 12.0 : 52.0, most, most - least + 1});
}

/// Those before `first` belong to the next year.
Reals counted_from(double first, Reals places, double year) {
  for (double& place : places) place += place < first ? year : 0;
  return places;
}

/// The longest step between neighbours on the line, and the place at its end.
std::pair<double, double> widest_gap(Reals places) {
  std::ranges::sort(places);
  std::pair widest(0.0, places.front());
  for (std::size_t i = 1; i < places.size(); ++i)
    widest = std::max(widest, {places[i] - places[i - 1], places[i]});
  return widest;
}

/// Months, weeks or quarters run into the next year if they then leave no long gap, and if they
/// either appear in that order, or would otherwise skip half a year. Those that appear in
/// ascending order keep it, as they may be the 1, 2, 3 and 12 months of a follow-up.
void count_through_new_year(const ByColumn& column, ByColumn::Scale& scale, Notices& notices) {
  const Reals known = known_places(scale.places);
  const double year = year_length(column, known);
  const auto [gap, after_gap] = widest_gap(known);
  const bool wraps = !std::ranges::is_sorted(known);
  for (const double first : {known.front(), known.back(), after_gap}) {
    const Reals counted = counted_from(first, known, year);
    // Names are surely months, while numbers may count anything.
    const double longest_step = scale.is_calendar && first == known.front() ? year / 2 : year / 4;
    const bool is_in_order = wraps && is_monotone(counted);
    if (counted == known || widest_gap(counted).first > longest_step ||
        (!is_in_order && gap <= year / 2))
      continue;
    if (wraps) scale.places = counted_from(first, scale.places, year);
    const auto start = std::ranges::find(scale.places, wraps ? first : known.front());
    const Message message =
        fmt::format(
            "column {} tells no year, so it is taken to start at {} and to {} year; if that "
            "is wrong, sort the rows by time",
            ticked(column.given()), ticked(column.values()[start - scale.places.begin()]),
            wraps ? "run into the next" : "stay within one") +
        clause(", or add the year, as in ", "time", {"year", column.given()});
    return notices.push_back(is_in_order ? note(message) : warning(message));
  }
}

/// `Nov-30` is November 2030. If it means a day, the dates lose the order in which they appear.
void doubt_short_years(const ByColumn& column, const Reals& places, Notices& notices) {
  const std::string& example = column.values().front();
  const Reals runs = digit_runs(example);
  if (runs.size() == 1 && runs.front() <= 31 && !is_monotone(known_places(places)))
    notices.push_back(note(fmt::format(
        "{} in column {} is read as a month and a year; if it is a day, write it as `2024-01-31`",
        ticked(example), ticked(column.given()))));
}

}  // namespace

void count_from_start_of_year(const ByColumn& year, const Reals& years, const ByColumn& column,
                              const Items& codes, ByColumn::Scale& scale, Notices& notices) {
  constexpr int kOrderedBeyondChance = 6;
  const double length = year_length(column, known_places(scale.places));
  std::map<double, int> year_numbers;  // Their places may count years, days or anything else.
  for (const double place : years) year_numbers.emplace(place, 0);
  for (int next = 0; auto& [place, number] : year_numbers) number = next++;
  const auto times_from = [&](double first) {
    const Reals parts = counted_from(first, scale.places, length);
    Reals times;
    std::set<double> seen;
    for (int i = 0; i < count_of(codes); ++i) {
      const double time = length * year_numbers.at(years[i]) + parts[codes[i]];
      if (std::isfinite(time + years[i]) && seen.insert(time).second) times.push_back(time);
    }
    return times;
  };
  const Reals plain = times_from(0);
  if (is_monotone(plain)) return;
  for (int code = 0; code < count_of(scale.places); ++code) {
    const Reals times = times_from(scale.places[code]);
    if (!is_monotone(times)) continue;
    const double shorter = std::round(widest_gap(plain).first - widest_gap(times).first);
    if (shorter < 0 || (shorter == 0 && count_of(times) < kOrderedBeyondChance)) continue;
    scale.places = counted_from(scale.places[code], scale.places, length);
    return notices.push_back(note(fmt::format(
        "by the order of the rows, each year in column {} starts at {}; if that is wrong, sort the "
        "rows by time",
        ticked(year.given()), ticked(column.values()[code]))));
  }
  const std::string words = casefold(year.given() + " " + year.values().front());
  if (length == 12 && (words.find("fiscal") != std::string::npos || words.starts_with("fy") ||
                       words.find(" fy") != std::string::npos))
    throw InputError(
        "it is not clear in which month the years in column " + ticked(year.given()) + " start", {},
        "sort the rows by time, or give " + option("time") + " a column of dates");
}

bool is_within(const std::optional<ByColumn::Scale>& scale, int least, int most) {
  const Reals known = scale ? known_places(scale->places) : Reals{};
  return !known.empty() && std::ranges::all_of(known, [&](double place) {
    return place >= least && place <= most && place == std::round(place);
  });
}

std::optional<ByColumn::Scale> time_scale(const ByColumn& column,
                                          std::optional<ByColumn::Scale> scale, bool stands_alone,
                                          Notices& notices) {
  if (!scale) scale = final_numbers(column.values());
  if (!scale)
    notices.push_back(
        note("the time holds neither dates nor numbers, so the samples are taken in the order in "
             "which they first appear"));
  else if (column.holds_timestamps())
    doubt_short_years(column, scale->places, notices);
  else if (stands_alone && holds_parts_of_year(scale))
    count_through_new_year(column, *scale, notices);
  return scale;
}

}  // namespace ordq
