// Numbers that lie far from the others of their column.

#pragma once

namespace ordq {

/// 99, -999 and so on, and the limits of integer types.
bool is_like_sentinel(double value);

/// Whether a value lies beyond a range by three times its width, and unless it is like a sentinel
/// also by `widths` times.
bool is_wild(double value, double low, double high, double widths);

/// Whether it is a sentinel of at least two digits, and wild beside the range.
bool is_missing_code(double value, double low, double high);

}  // namespace ordq
