#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cstdio>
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

/// Prints on standard error. Unlike fmt::print, it carries on if that cannot be written: a lost
/// message is no reason to lose the work, and there is no other place to report it.
template <class... Arguments>
void print_message(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  const std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace ordq
