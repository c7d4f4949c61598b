#pragma once

// What follows once a column is known to be the time: `Q3` and `wave 2` are numbers, and months,
// weeks or quarters without their year may run into the next one.

#include "infer/by_column.hpp"

namespace ordq {

/// Refines the column's own `scale`. If it `stands_alone`, no other column tells the year. The
/// notices say what was assumed. Nothing if the values have no order but that of their appearance.
std::optional<ByColumn::Scale> time_scale(const ByColumn& column,
                                          std::optional<ByColumn::Scale> scale, bool stands_alone,
                                          Notices& notices);

/// Makes the parts of a fiscal or a school year count from its start, which shows in the order in
/// which the samples appear. Those have these `years`, and these `codes` in the column. Throws
/// InputError if the year is called fiscal, and its months appear in no order.
void count_from_start_of_year(const ByColumn& year, const Reals& years, const ByColumn& column,
                              const Items& codes, ByColumn::Scale& scale, Notices& notices);

/// Whether all its places are whole numbers within these bounds.
bool is_within(const std::optional<ByColumn::Scale>& scale, int least, int most);

inline bool holds_years(const std::optional<ByColumn::Scale>& scale) {
  return is_within(scale, 1900, 2100);
}
/// Whether they could number the months, weeks or quarters of a year.
inline bool holds_parts_of_year(const std::optional<ByColumn::Scale>& scale) {
  return is_within(scale, 0, 53);
}

}  // namespace ordq
