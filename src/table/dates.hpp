#pragma once

// Dates as people write them, and the periods that hold them.

#include <array>
#include <chrono>
#include <optional>

#include "core/error.hpp"

namespace ordq {

enum class Period : std::uint8_t { kDay, kWeek, kMonth, kQuarter, kYear };
/// `day`, `week` and so on, in the order of `Period`.
const Names& period_names();

/// `dmy`, `mdy` and `ymd`; then `excel` and `unix`, which count days and seconds.
const Names& date_orders();

struct Date {
  std::chrono::sys_days day;
  double time_of_day = 0;   ///< In days, as written: a time zone is ignored.
  bool month_only = false;  ///< If so, `day` is the month's first.
};

/// Consecutive periods have consecutive numbers.
int number_of_period(const Date& date, Period period);
/// `2024-01-15`, `2024-W03` by ISO 8601, `2024-01`, `2024-Q1` or `2024`.
std::string name_of_period(int number, Period period);

/// Reads the dates of one column. `01/02/2024` could be in two orders, and only other dates of the
/// column can tell which.
class DateReader {
 public:
  /// `order` is one of `date_orders()`, or empty.
  DateReader(std::string column, const std::string& order);

  /// Whether the text is a date in some order.
  static bool can_read(const std::string& text);

  /// Rules out the orders in which this is no date. Returns its readings in those that are left.
  /// Throws InputError if there is none.
  std::vector<Date> readings(const std::string& text, const std::function<Place()>& place);
  /// Throws InputError for a text whose readings differ.
  [[noreturn]] void refuse_as_ambiguous(const std::string& text, const Place& place);

 private:
  std::string column_;
  std::string order_;
  std::array<bool, 3> possible_{};  ///< By order.
  Message evidence_;                ///< What ruled out an order last.
};

}  // namespace ordq
