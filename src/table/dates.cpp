#include "table/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "core/record.hpp"
#include "table/cell_text.hpp"

namespace ordq {
namespace {

namespace chrono = std::chrono;

// The formats are strptime's, with a slash for each hyphen or point.
using DateFormats = std::vector<const char*>;

/// What follows a date: nothing, or a clock and perhaps more.
std::optional<double> time_of_day_in(std::string_view rest) {
  if (rest.empty()) return 0;
  if (rest.find_first_of(" ,Tt") != 0) return std::nullopt;
  const std::string clock(rest.substr(1));
  for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}) {
    if (std::tm time{}; strptime(clock.c_str(), format, &time) != nullptr)
      return (time.tm_hour + time.tm_min / 60.0 + time.tm_sec / 3600.0) / 24;
  }
  return std::nullopt;
}

std::optional<Date> date_in(const std::string& text, const DateFormats& formats) {
  constexpr int kFirstYear = 1000;  // %Y would take two digits too.
  for (const std::string_view format : formats) {
    std::tm fields{};
    fields.tm_mday = 1;
    // NOLINTNEXTLINE(*-stringview-data-usage): the formats are literals.
    const char* rest = strptime(text.c_str(), format.data(), &fields);
    if (rest == nullptr) continue;
    const auto day = chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
    const std::optional<double> time = time_of_day_in(rest);
    if (time && day.ok() && day.year() >= chrono::year(kFirstYear))
      return Date{.day = day,
                  .time_of_day = *time,
                  .month_only = format.find("%d") == std::string_view::npos};
  }
  return std::nullopt;
}

/// The date that the text means in each of `date_orders()`, if any.
std::array<std::optional<Date>, 3> readings_in_each_order(std::string text) {
  static const DateFormats unambiguous{
      "%Y/%m/%d", "%Y/%m",        "%m/%Y",         "%d/%b/%Y",
      "%d/%b/%y", "%d %b %Y",     "%b %d, %Y",     "%b %d %Y",
      "%b %Y",    "%b/%Y",        "%b/%y",         "%Y %b",
      "%Y/%b",    "%a, %d %b %Y", "%a, %b %d, %Y", "%a %b %d %H:%M:%S %z %Y"};
  static const std::array<DateFormats, 3> by_order{
      {{"%d/%m/%Y", "%d/%m/%y"}, {"%m/%d/%Y", "%m/%d/%y"}, {"%y/%m/%d"}}};
  if (text.size() == 10 && text.ends_with(".0")) text.resize(8);    // As pandas writes 20240115.
  if (text.find_first_not_of("0123456789") == std::string::npos) {  // 20240115 or 202401
    if (!text.starts_with("19") && !text.starts_with("20")) return {};
    if (text.size() == 8) text.insert(6, "/");
    if (text.size() == 6 || text.size() == 9) text.insert(4, "/");
  } else if (std::ranges::count(text, '.') == 1 && text.find('.') == 4) {
    return {};  // 2024.5 is a number.
  }
  std::ranges::replace_if(text, [](char mark) { return mark == '-' || mark == '.'; }, '/');
  if (const std::optional<Date> date = date_in(text, unambiguous)) return {date, date, date};
  return {date_in(text, by_order[0]), date_in(text, by_order[1]), date_in(text, by_order[2])};
}

/// The date of a spreadsheet's serial day under `excel`, and of a Unix time under `unix`.
std::optional<Date> date_of_count(const std::string& text, std::string_view order) {
  constexpr double kSerialDayOf1970 = 25569;
  constexpr double kSecondsInDay = 86400;
  constexpr double kMostDays = 1e5;  // From 1970, to either side.
  const std::optional<double> count = number_with_any_mark(text);
  if (!count || (order != "excel" && order != "unix")) return std::nullopt;
  double seconds = *count;
  while (std::abs(seconds) > kMostDays * kSecondsInDay) seconds /= 1000;  // Also ms, us and ns.
  const double days = order == "unix" ? seconds / kSecondsInDay : *count - kSerialDayOf1970;
  if (std::abs(days) > kMostDays) return std::nullopt;
  return Date{.day = chrono::sys_days(chrono::days(static_cast<int>(std::floor(days)))),
              .time_of_day = days - std::floor(days)};
}

std::string name_of_day(const Date& date) {
  return name_of_period(number_of_period(date, Period::kDay), Period::kDay);
}

/// Stata, SAS and R count from other days than spreadsheets do, so the user must name the count.
Message fix_for_no_date(const std::string& text) {
  const double count = number_with_any_mark(text).value_or(0);
  const bool is_unix = count >= 1e8;
  const std::string order = is_unix ? "unix" : "excel";
  const std::optional<Date> date = date_of_count(text, order);
  if (!date || count < 1e4) return "write it as `2024-01-31`, or leave the cell empty";
  return fmt::format("if it is {} for {}, give ", is_unix ? "the Unix time" : "Excel's serial day",
                     name_of_day(*date)) +
         option("date_order", {order}) + "; otherwise write it as `2024-01-31`";
}

constexpr int kMonthsInQuarter = 3;

}  // namespace

const Names& period_names() {
  static const Names names{"day", "week", "month", "quarter", "year"};
  return names;
}

const Names& date_orders() {
  static const Names names{"dmy", "mdy", "ymd", "excel", "unix"};
  return names;
}

// A week goes by its Thursday, which is also the weekday of day 0.
int number_of_period(const Date& date, Period period) {
  const chrono::year_month_day calendar(date.day);
  const int year = static_cast<int>(calendar.year());
  const int month = 12 * year + static_cast<int>(static_cast<unsigned>(calendar.month())) - 1;
  const auto days = date.day.time_since_epoch();
  switch (period) {
    case Period::kDay:
      return static_cast<int>(days.count());
    case Period::kWeek:
      return static_cast<int>(chrono::floor<chrono::weeks>(days + chrono::days(3)).count());
    case Period::kMonth:
      return month;
    case Period::kQuarter:
      return month / kMonthsInQuarter;
    case Period::kYear:
      break;
  }
  return year;
}

std::string name_of_period(int number, Period period) {
  if (period == Period::kYear) return std::to_string(number);
  if (period == Period::kQuarter) return fmt::format("{}-Q{}", number / 4, number % 4 + 1);
  if (period == Period::kMonth) return fmt::format("{}-{:02}", number / 12, number % 12 + 1);
  const chrono::sys_days day(chrono::days(period == Period::kWeek ? 7 * number : number));
  const chrono::year_month_day calendar(day);
  const int year = static_cast<int>(calendar.year());
  if (period == Period::kWeek)
    return fmt::format("{}-W{:02}", year,
                       (day - chrono::sys_days(calendar.year() / 1 / 1)).count() / 7 + 1);
  return fmt::format("{}-{:02}-{:02}", year, static_cast<unsigned>(calendar.month()),
                     static_cast<unsigned>(calendar.day()));
}

DateReader::DateReader(std::string column, const std::string& order)
    : column_(std::move(column)), order_(order), evidence_(option("date_order", {order})) {
  const std::size_t named = position_in(date_orders(), order).value_or(possible_.size());
  for (std::size_t i = 0; i < possible_.size(); ++i)
    possible_.at(i) = named == i || named >= possible_.size();
}

bool DateReader::can_read(const std::string& text) {
  return std::ranges::any_of(readings_in_each_order(text), &std::optional<Date>::has_value);
}

std::vector<Date> DateReader::readings(const std::string& text,
                                       const std::function<Place()>& place) {
  if (const std::optional<Date> date = date_of_count(text, order_)) return {*date};
  const Message earlier_evidence = evidence_;
  std::vector<Date> dates;
  for (int order = 0; const std::optional<Date>& date : readings_in_each_order(text)) {
    bool& possible = possible_.at(order++);
    if (possible && date) dates.push_back(*date);
    if (possible && !date) evidence_ = ticked(text);
    possible = possible && date;
  }
  if (!dates.empty()) return dates;
  if (!can_read(text))
    throw InputError(fmt::format("{} in column {} is not a date", ticked(text), ticked(column_)),
                     place(), fix_for_no_date(text));
  throw InputError(fmt::format("in column {}, the order of day and month in {} contradicts ",
                               ticked(column_), ticked(text)) +
                       earlier_evidence,
                   place(), "write all dates in one order, best as `2024-01-31`");
}

void DateReader::refuse_as_ambiguous(const std::string& text, const Place& place) {
  const auto days = column_of<Names>(readings(text, [&] { return place; }), name_of_day);
  Message fix = "give ";
  for (int order = 0, shown = 0; order < count_of(possible_); ++order) {
    if (possible_.at(order))
      fix = fix + (shown++ > 0 ? " or " : "") + option("date_order", {date_orders()[order]});
  }
  throw InputError(
      fmt::format("the date {} is ambiguous: it could be {}, and no other date in column {} "
                  "settles the order of day and month",
                  ticked(text), listed(days, "or"), ticked(column_)),
      place, fix + ", or write the dates as `2024-01-31`");
}

}  // namespace ordq
