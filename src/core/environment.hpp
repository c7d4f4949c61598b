#pragma once

#include <charconv>
#include <cstdlib>
#include <optional>
#include <string>

namespace ordq {

/// The value of an environment variable, unless it is unset or empty.
inline std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): ordq sets no variable
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

/// The number in an environment variable, or else the default.
template <class Number>
Number number_in_environment(const char* name, Number default_value) {
  const std::string text = environment(name).value_or("");
  std::from_chars(text.data(), text.data() + text.size(), default_value);
  return default_value;
}

}  // namespace ordq
