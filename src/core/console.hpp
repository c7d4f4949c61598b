#pragma once

#include <fmt/format.h>

#include <cstdio>

namespace ordq {

/// Prints on standard error. Unlike fmt::print, it carries on if that cannot be written: a lost
/// message is no reason to lose the work, and there is no other place to report it.
template <class... Arguments>
void print_message(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  const std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace ordq
