#include "data/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "data/wild_values.hpp"

namespace ordq {
namespace {

constexpr int kMostColumnsNamed = 3;

/// Whole numbers that differ from row to row and leave no gaps; or with few gaps, if they ascend.
bool numbers_rows(const Reals& numbers) {
  constexpr int kFewestRows = 20;
  if (count_of(numbers) < kFewestRows ||
      std::ranges::any_of(numbers, [](double value) { return value != std::rint(value); }))
    return false;
  const auto [low, high] = std::ranges::minmax(numbers);
  const auto rows = static_cast<double>(numbers.size());
  if (std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end())
    return high - low < 5 * rows;
  return high - low + 1 == rows &&
         std::set(numbers.begin(), numbers.end()).size() == numbers.size();
}

/// A sentinel, or a code that is also an ordinary number: 7, 88, 777, or a whole one from -9 to 0.
bool may_be_code(double value) {
  if (value != std::rint(value) || is_like_sentinel(value)) return is_like_sentinel(value);
  const std::string digits = fmt::format("{}", std::abs(value));
  return (value <= 0 && value >= -9) ||
         (digits.front() >= '7' && digits.find_first_not_of(digits.front()) == std::string::npos);
}

/// The few lowest and highest of a feature's different values.
class Extremes {
 public:
  void add(double value) {
    if (std::isnan(value) || (value >= inner_low_ && value <= inner_high_)) return;
    // Counting has no branch, and a column with few values comes here for every row.
    const auto place = std::ranges::count_if(values_, [&](double own) { return own < value; });
    if (place < count_of(values_) && values_[place] == value) return;
    values_.insert(values_.begin() + place, value);
    if (count_of(values_) <= 2 * kEach) return;
    values_.erase(values_.begin() + kEach);
    inner_low_ = values_[kEach - 1];
    inner_high_ = values_[kEach];
  }

  [[nodiscard]] std::pair<double, double> range() const {
    return values_.empty() ? std::pair(0.0, 0.0) : std::pair(values_.front(), values_.back());
  }

  /// The narrowest range that leaves only wild values outside.
  [[nodiscard]] std::pair<double, double> tame_range() const {
    constexpr double kWidths = 30;
    const Reals& values = values_;
    std::pair best = range();
    for (int first = 0; first < std::min(kEach, count_of(values)); ++first) {
      for (int last = std::max(count_of(values) - kEach, first + 1); last < count_of(values);
           ++last) {
        const auto is_out = [&](int i) {
          return i < 0 || i == count_of(values) ||
                 is_wild(values[i], values[first], values[last], kWidths);
        };
        // Two values are no bulk to judge others by, unless those are sentinels.
        const bool is_bulk = last - first > 1 || std::ranges::count_if(values, is_like_sentinel) ==
                                                     count_of(values) - 2;
        if (is_bulk && is_out(first - 1) && is_out(last + 1) &&
            values[last] - values[first] < best.second - best.first)
          best = {values[first], values[last]};
      }
    }
    return best;
  }

 private:
  static constexpr int kEach = 4;
  Reals values_;          ///< Ascending.
  double inner_low_ = 1;  ///< No value between these two is extreme.
  double inner_high_ = 0;
};

Notice wild_value_warning(const Feature& feature, double value, const Place& place,
                          std::int64_t count, std::string_view others,
                          std::string_view fix = "leave the cell empty") {
  return warning(fmt::format(
      "column {} has {} at {}{}, far from {}, {:.6g} to {:.6g}; if it stands for a "
      "missing value, {}",
      ticked(feature.name), value,
      place.line > 0 ? fmt::format("{}:{}", place.file, place.line) : place.file,
      count > 1 ? fmt::format(", and the like in {}", counted(count - 1, "more row")) : "", others,
      feature.low, feature.high, fix));
}

std::pair<double, double> tame_range_of(const Reals& numbers) {
  Extremes extremes;
  for (const double number : numbers) extremes.add(number);
  return extremes.tame_range();
}

/// The range without a code at either end that is frequent, and that a gap parts from the rest: 9
/// beside 1 to 5, or 99 beside 20 to 80.
std::pair<double, double> range_without_codes(Reals numbers) {
  constexpr int kFewestRows = 5;
  constexpr double kGap = 0.15;
  std::ranges::sort(numbers);
  const auto first = std::ranges::upper_bound(numbers, numbers.front());
  const auto end = std::ranges::lower_bound(numbers, numbers.back());
  if (end - first < 2 || *first == end[-1]) return {numbers.front(), numbers.back()};
  const auto tame_end = [&](double outer, double inner, std::ptrdiff_t rows) {
    const double usual_step = 1 + kGap * (end[-1] - *first);
    return rows >= kFewestRows && may_be_code(outer) && std::abs(outer - inner) > usual_step
               ? inner
               : outer;
  };
  // Amounts such as incomes are often 0.
  return {numbers.front() == 0 ? 0 : tame_end(numbers.front(), *first, first - numbers.begin()),
          tame_end(numbers.back(), end[-1], numbers.end() - end)};
}

void keep_first_few(Notices& warnings) {
  if (count_of(warnings) <= kMostColumnsNamed) return;
  const int more = count_of(warnings) - kMostColumnsNamed;
  warnings.resize(kMostColumnsNamed);
  warnings.push_back(warning("such values also stand in " + counted(more, "further column")));
}

}  // namespace

void drop_row_numbers(const Table& table, bool are_listed, std::vector<Feature>& features,
                      Notices& notices) {
  const bool drops = !are_listed && features.size() > 1;
  std::erase_if(features, [&](const Feature& feature) {
    if (!feature.categories.empty() || !numbers_rows(table.columns[feature.column].numbers))
      return false;
    const std::string finding = fmt::format("column {} numbers the rows", ticked(feature.name));
    notices.push_back(drops
                          ? omission(finding + " and is left out" +
                                     clause("; to use it, list it in ", "features"))
                          : warning(finding + ", so the model may learn their order; leave it out" +
                                    clause(" with ", "drop") + " unless it is a measurement"));
    return drops;
  });
}

void find_wild_values(const Rows& rows, std::vector<Feature>& features, Notices& notices) {
  constexpr int kFewestRows = 20;
  std::vector<Extremes> extremes(features.size());
  for (const auto row : rows.values.rowwise()) {
    for (Index j = 0; j < row.size(); ++j) extremes[j].add(row[j]);
  }
  Notices warnings;
  for (int j = 0; j < count_of(features) && rows.count() >= kFewestRows; ++j) {
    Feature& feature = features[j];
    if (!feature.categories.empty()) continue;
    std::tie(feature.low, feature.high) = extremes[j].range();
    Feature tame{.name = feature.name};
    std::tie(tame.low, tame.high) = extremes[j].tame_range();
    if (tame.low == feature.low && tame.high == feature.high) continue;
    const auto values = rows.values.col(j).array();
    const Eigen::ArrayXi wild = (values < tame.low || values > tame.high).cast<int>();
    int first = 0;
    wild.maxCoeff(&first);
    warnings.push_back(
        wild_value_warning(tame, values[first], rows.place(first), wild.sum(), "its other values"));
  }
  keep_first_few(warnings);
  notices.insert(notices.end(), warnings.begin(), warnings.end());
}

void check_label_values(const Table& table, const Column& column, const Items& rows,
                        Notices& notices) {
  const Reals numbers = pick(column.numbers, rows);
  Feature usual{.name = column.name};
  const auto rows_outside = [&](std::pair<double, double> range) {
    std::tie(usual.low, usual.high) = range;
    Items outside = rows;
    std::erase_if(outside, [&](int row) {
      return column.numbers[row] >= usual.low && column.numbers[row] <= usual.high;
    });
    return outside;
  };
  Items wild = rows_outside(tame_range_of(numbers));
  for (const int row : wild) {
    const double value = column.numbers[row];
    if (!is_missing_code(value, usual.low, usual.high)) continue;
    throw InputError(
        fmt::format("the label {} in column {} looks like a code for a missing value, since the "
                    "others lie from {:.6g} to {:.6g}",
                    value, ticked(column.name), usual.low, usual.high),
        table.place(row),
        fmt::format("leave such cells empty; if it is a true value, write {:.14g}", value + 0.001));
  }
  if (wild.empty()) wild = rows_outside(range_without_codes(numbers));
  if (wild.empty()) return;
  notices.push_back(wild_value_warning(usual, column.numbers[wild.front()],
                                       table.place(wild.front()), count_of(wild),
                                       "its other values"));
}

std::optional<Notice> warn_of_wild_weight(const Table& table, const std::string& column,
                                          const Items& rows, const Reals& weights) {
  const auto [low, high] = tame_range_of(weights);
  const auto is_code = [high](double weight) { return weight > high && may_be_code(weight); };
  const auto first = std::ranges::find_if(weights, is_code);
  if (first == weights.end()) return std::nullopt;
  return wild_value_warning({.name = column, .low = low, .high = high}, *first,
                            table.place(rows[first - weights.begin()]),
                            std::ranges::count_if(weights, is_code), "the other weights",
                            "give the row the weight 0");
}

std::optional<int> first_implausible_gold(const Reals& numbers, const LabelScale& scale,
                                          const Reals& cuts) {
  constexpr double kWidths = 5;
  constexpr double kWidthsOfCode = 0.5;
  constexpr int kFewestRepeats = 5;
  std::map<double, int> counts;
  int all = 0;
  for (const double number : numbers) {
    if (std::isnan(number)) continue;
    ++counts[number];
    ++all;
  }
  // The range of the labelled rows or of the cuts, and of the gold numbers that cannot be codes.
  const double margin = cuts.size() > 1 ? cuts[1] - cuts[0] : std::max(std::abs(cuts[0]), 1.0);
  double low = scale.is_known() ? scale.low : cuts.front() - margin;
  double high = scale.is_known() ? scale.high : cuts.back() + margin;
  for (const auto& [number, count] : counts) {
    if (may_be_code(number)) continue;
    low = std::min(low, number);
    high = std::max(high, number);
  }
  const auto found = std::ranges::find_if(numbers, [&](double number) {
    if (!scale.is_known()) return is_wild(number, low, high, HUGE_VAL);
    const double beyond = std::max(number - scale.high, scale.low - number);
    if (std::isnan(number) || beyond <= 0) return false;
    const double width = scale.high - scale.low;
    // No labelled row had this number, and now a tenth of the gold rows have it.
    const bool is_heap = counts[number] >= std::max(kFewestRepeats, all / 10);
    if (!may_be_code(number)) return beyond > (is_heap ? 1 : kWidths) * width;
    return is_heap || beyond > kWidths * width ||
           std::max(number - high, low - number) >= kWidthsOfCode * (high - low);
  });
  if (found == numbers.end()) return std::nullopt;
  return static_cast<int>(found - numbers.begin());
}

void SampleDoubts::add_weights(const Table& table, const std::string& column,
                               const Reals& weights) {
  if (!wild_weight_)
    wild_weight_ = warn_of_wild_weight(table, column, all_items(count_of(weights)), weights);
}

void SampleDoubts::add(const Rows& rows) { blank_texts_ += count_blank_texts(rows); }

Notices SampleDoubts::notices() const {
  Notices notices;
  if (wild_weight_) notices.push_back(*wild_weight_);
  std::ranges::move(note_blank_texts(blank_texts_), std::back_inserter(notices));
  return notices;
}

std::int64_t count_blank_texts(const Rows& rows) {
  return std::ranges::count_if(rows.texts,
                               [](const std::string& text) { return trim(text).empty(); });
}

Notices note_blank_texts(std::int64_t count) {
  if (count == 0) return {};
  return {note(fmt::format(
      "the text is blank in {}; such rows count too, but have no words to tell their class",
      counted(count, "row")))};
}

}  // namespace ordq
