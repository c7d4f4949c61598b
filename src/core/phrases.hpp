// The parts that messages are made of.

#pragma once

#include "core/text.hpp"

namespace ordq {

/// `text` in backticks for a message: on one line, and cut short if long.
std::string ticked(std::string_view text);

/// "`a`, `b` and `c`", cut short if long.
std::string listed(const Names& names, std::string_view conjunction = "and");

/// "1 row" or "20,000 rows".
std::string counted(std::int64_t count, std::string_view noun);

/// "0.4 s", "12 min 5 s" or "3 h 20 min".
std::string duration_text(double seconds);

/// The fix for an unknown name: the nearest known one, if any is near, then `intro` and them all.
std::string suggest(std::string_view unknown, const Names& known, std::string_view intro);

}  // namespace ordq
