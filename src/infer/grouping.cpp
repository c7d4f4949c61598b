#include "infer/grouping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ordq {
namespace {

using Scales = std::vector<std::optional<ByColumn::Scale>>;

int likeliest_time(const Scales& scales) {
  const auto merit = [&](int column) {
    const std::optional<ByColumn::Scale>& scale = scales[column];
    return std::tuple(scale && scale->is_calendar, scale.has_value(), column);
  };
  return std::ranges::max(all_items(count_of(scales)), {}, merit);
}

/// A missing value comes first.
double sorting_place(const std::optional<ByColumn::Scale>& scale, int code) {
  if (!scale) return code;
  return std::isnan(scale->places[code]) ? -HUGE_VAL : scale->places[code];
}

}  // namespace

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

Grouping::Grouping(const Questions& questions) : needs_time_(questions.needs_time()) {
  for (const std::string& given : questions.by)
    columns_.emplace_back(given, count_of(columns_), questions.date_order);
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

SampleOrder Grouping::order() {
  Scales scales;
  for (ByColumn& column : columns_) scales.push_back(column.scale(needs_time_));
  const int time = likeliest_time(scales);
  using Position = std::vector<std::pair<double, int>>;  // In each column, that of time last.
  std::map<Position, SampleKey> sorted;
  for (const auto& [codes, number] : samples_) {
    SampleKey key{.number = number, .time = sorting_place(scales[time], codes[time])};
    Position position;
    for (int i = 0; i < count_of(columns_); ++i) {
      key.values.push_back(columns_[i].values()[codes[i]]);
      if (i != time) position.emplace_back(sorting_place(scales[i], codes[i]), codes[i]);
    }
    position.emplace_back(key.time, codes[time]);
    key.name = fmt::format("{}", fmt::join(key.values, " / "));
    sorted.emplace(std::move(position), std::move(key));
  }
  SampleOrder order{.time_column = scales[time] ? std::optional(time) : std::nullopt,
                    .is_calendar = scales[time].value_or(ByColumn::Scale{}).is_calendar};
  const Position* before = nullptr;
  int series = -1;
  for (auto& [position, key] : sorted) {
    // Rows without a time are a series of their own.
    const bool goes_on = before != nullptr && std::isfinite(before->back().first) &&
                         std::equal(position.begin(), position.end() - 1, before->begin());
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
