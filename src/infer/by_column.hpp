#pragma once

#include <unordered_map>

#include "data/unlabelled.hpp"
#include "table/dates.hpp"

namespace ordq {

/// Shows all rows of the new data again, part by part, as far as they can be read twice. May be
/// null.
using Rereading = std::function<void(const std::function<void(const Rows&)>& take)>;

/// The distinct values of one column that divides rows into samples, or the periods of its dates.
/// They are numbered as they first appear, in any letter case.
class ByColumn {
 public:
  /// What must be read for `COLUMN` or `COLUMN:PERIOD`. A column of just that name wins.
  static ExtraColumn column_to_read(const std::string& given);

  /// The column is `Rows::extras[position]`.
  ByColumn(std::string given, int position, const std::string& date_order);

  /// The number of each row's value. Throws InputError for a date that cannot be read, or that
  /// can be read in two ways although all others have been looked at.
  Partition codes_of(const Rows& rows, const Rereading& reread);

  [[nodiscard]] const std::string& given() const { return given_; }
  [[nodiscard]] const Names& values() const { return values_; }
  [[nodiscard]] const Aliases& aliases() const { return aliases_; }
  /// Whether its values are dates that are not cut into periods.
  [[nodiscard]] bool holds_timestamps() const;

  /// The place of each value on a line, if they are numbers, periods or names of months, or the
  /// file declares their order. A missing one has NaN.
  struct Scale {
    Reals places;
    bool is_calendar;  ///< Otherwise they are plain numbers, which may as well name products.
  };
  /// Dates that do not start with the year count only if it `needs_time`, as they may be refused.
  [[nodiscard]] std::optional<Scale> scale(bool needs_time);

 private:
  void note_declared_order(const Column& column);
  [[nodiscard]] std::optional<Reals> declared_order(bool are_months) const;
  int code_of_value(const std::string& value);
  int code_of_date(const Rows& rows, int row, const Rereading& reread);
  void look_at_all_dates(const Rows& rows);
  [[nodiscard]] Reals days_of_values();

  std::string given_;
  int position_;
  std::optional<Period> period_;  ///< Nothing once the column proves to have the whole name.
  DateReader dates_;
  std::unordered_map<std::string, int> by_spelling_;
  std::unordered_map<std::string, int> by_folded_;
  std::unordered_map<int, int> by_period_;
  Names values_;
  Aliases aliases_;
  std::map<std::string, double> declared_places_;
};

}  // namespace ordq
