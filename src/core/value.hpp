#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace ordq {

/// The value of a parameter or an option.
using Value = std::variant<bool, std::int64_t, double, std::string>;

/// The shortest text that reads back as `value`; words are not quoted.
std::string to_text(const Value& value);

/// As a program's source has them: words in quotes, and several values in square brackets.
std::string to_literal(const std::vector<Value>& values);

}  // namespace ordq
