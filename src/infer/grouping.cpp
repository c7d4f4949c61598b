#include "infer/grouping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "infer/time_scale.hpp"

namespace ordq {
namespace {

/// Where the column stands among `by`, perhaps with a period after its name.
std::optional<int> position_among(const Names& by, const std::string& column) {
  if (const std::optional<int> found = position_in(by, column, casefold)) return found;
  const auto without_periods = column_of<Names>(
      by, [](const std::string& given) { return ByColumn::column_to_read(given).other_name; });
  return position_in(without_periods, column, casefold);
}

/// A missing value comes first.
double sorting_place(const std::optional<ByColumn::Scale>& scale, int code) {
  if (!scale) return code;
  return std::isnan(scale->places[code]) ? -HUGE_VAL : scale->places[code];
}

/// The places from the least to the greatest, both included, if they are whole numbers.
double extent(const std::optional<ByColumn::Scale>& scale, int values) {
  if (!scale) return values;
  const Eigen::ArrayXd places = vector_of(scale->places);
  return places.maxCoeff<Eigen::PropagateNumbers>() - places.minCoeff<Eigen::PropagateNumbers>() +
         1;
}

}  // namespace

Names dividing_columns(const Questions& questions) {
  Names columns = questions.by;
  for (const std::string& column : questions.time) {
    if (!position_among(columns, column)) columns.push_back(column);
  }
  return columns;
}

std::vector<Items> by_series(const std::vector<SampleKey>& keys) {
  std::vector<Items> all;
  for (int i = 0; i < count_of(keys); ++i) {
    if (i == 0 || keys[i].series != keys[i - 1].series) all.emplace_back();
    all.back().push_back(i);
  }
  return all;
}

SampleOrder in_given_order(const Names& names) {
  SampleOrder order;
  for (const int i : all_items(count_of(names)))
    order.keys.push_back({.number = i, .name = names[i], .time = 1.0 * i});
  return order;
}

Grouping::Grouping(const Questions& questions)
    : needs_time_(questions.needs_time()), asks_for_series_(questions.asks_for_series()) {
  const Names by = dividing_columns(questions);
  for (const std::string& given : by)
    columns_.emplace_back(given, count_of(columns_), questions.date_order);
  for (const std::string& column : questions.time)
    named_time_.push_back(position_among(by, column).value());
}

Partition Grouping::samples_of(const Rows& rows, const Rereading& reread) {
  std::vector<Partition> by_column;
  by_column.reserve(columns_.size());
  for (ByColumn& column : columns_) by_column.push_back(column.codes_of(rows, reread));
  Partition samples;
  Partition codes(columns_.size());
  for (int row = 0; row < rows.count(); ++row) {
    for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = by_column[i][row];
    samples.push_back(samples_.try_emplace(codes, count_of(samples_)).first->second);
    if (samples.back() < kMostSamples) continue;
    throw InputError(option("by") + " finds more than " + counted(kMostSamples, "value"),
                     rows.place(row),
                     advice_on_periods().value_or("name a coarser column, or fewer columns"));
  }
  return samples;
}

Items Grouping::time_columns(const Scales& scales) const {
  const auto is_year = [&](int i) { return holds_years(scales[i]); };
  if (Items named = named_time_; !named.empty()) {
    std::ranges::stable_partition(named, is_year);
    return named;
  }
  const Items all = all_items(count_of(scales));
  const auto year = std::ranges::find_if(all, is_year);
  const auto part = std::ranges::find_if(scales, holds_parts_of_year);
  Items dated = all;
  std::erase_if(dated, [&](int i) { return !scales[i] || !scales[i]->is_calendar; });
  // Years beside names of months may be part of the time, or tell series apart, as years of birth.
  if (dated.size() == 1 && (year == all.end() || !holds_parts_of_year(scales[dated.front()])))
    return dated;
  if (!asks_for_series_) return {};
  if (columns_.size() == 1) return {0};
  const auto names = column_of<Names>(columns_, &ByColumn::given);
  const bool has_both = year != all.end() && part != scales.end();
  const Message example = has_both ? option("time", {names[*year], names[part - scales.begin()]})
                                   : option("time", {names.back()});
  throw InputError("it is not clear which of " + listed(names) + " is the time", {},
                   "name it, as in " + example +
                       "; where several columns make the time, list the coarsest first");
}

SampleOrder Grouping::order() {
  Scales scales;
  for (ByColumn& column : columns_) scales.push_back(column.scale(needs_time_));
  SampleOrder order{.time_columns = time_columns(scales)};
  if (columns_.size() == 1) order.aliases = columns_.front().aliases();
  const Items& time = order.time_columns;
  for (const int i : time)
    scales[i] = time_scale(columns_[i], scales[i], time.size() == 1, order.notices);
  if (time.size() == 2 && holds_parts_of_year(scales[time[1]])) {
    Reals years(samples_.size());
    Items parts(samples_.size());
    for (const auto& [codes, number] : samples_) {
      years[number] = sorting_place(scales[time[0]], codes[time[0]]);
      parts[number] = codes[time[1]];
    }
    count_from_start_of_year(columns_[time[0]], years, columns_[time[1]], parts, *scales[time[1]],
                             order.notices);
  }
  Items sorting = all_items(count_of(columns_));  // The columns of the series, then of the time.
  std::erase_if(sorting, [&](int i) { return std::ranges::count(time, i) > 0; });
  const auto of_series = std::ssize(sorting);
  sorting.insert(sorting.end(), time.begin(), time.end());
  const auto extents = column_of<Reals>(all_items(count_of(columns_)), [&](int i) {
    return extent(scales[i], count_of(columns_[i].values()));
  });

  using Position = std::vector<std::pair<double, int>>;
  std::map<Position, SampleKey> sorted;
  for (const auto& [codes, number] : samples_) {
    SampleKey key{.number = number};
    for (int i = 0; i < count_of(columns_); ++i)
      key.values.push_back(columns_[i].values()[codes[i]]);
    key.name = fmt::format("{}", fmt::join(key.values, " / "));
    // A mixed radix, such as 12 * year + month.
    for (const int i : time) key.time = key.time * extents[i] + sorting_place(scales[i], codes[i]);
    Position position;
    for (const int i : sorting) position.emplace_back(sorting_place(scales[i], codes[i]), codes[i]);
    sorted.emplace(std::move(position), std::move(key));
  }
  const Position* before = nullptr;
  for (int series = -1; auto& [position, key] : sorted) {
    // Rows without a time are a series of their own. Without any time, all samples are one.
    const bool goes_on =
        before != nullptr &&
        (time.empty() ||
         (std::isfinite(key.time) && std::isfinite(order.keys.back().time) &&
          std::equal(position.begin(), position.begin() + of_series, before->begin())));
    key.series = goes_on ? series : ++series;
    order.keys.push_back(std::move(key));
    before = &position;
  }
  return order;
}

std::optional<Message> Grouping::advice_on_periods() const {
  constexpr int kManyValues = 1000;
  for (const ByColumn& column : columns_) {
    if (count_of(column.values()) >= kManyValues && column.holds_timestamps())
      return "to group the dates, write " + option("by", {column.given() + ":month"}) +
             ", or with `:day`, `:week`, `:quarter` or `:year`";
  }
  return std::nullopt;
}

Notices Grouping::warn_of_timestamps() const {
  const std::optional<Message> advice = advice_on_periods();
  if (!advice) return {};
  return {warning(fmt::format("each timestamp is a sample, which makes {}; ",
                              counted(count_of(samples_), "sample")) +
                  *advice)};
}

}  // namespace ordq
