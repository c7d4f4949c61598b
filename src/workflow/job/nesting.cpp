#include "workflow/job/nesting.hpp"

#include <algorithm>
#include <string>

namespace ordq {
namespace {

/// The offset of the last quote of the string that opens at `start`.
std::size_t end_of_string(std::string_view toml, std::size_t start) {
  const char quote = toml[start];
  const std::string triple(3, quote);
  const bool multiline = toml.substr(start).starts_with(triple);
  for (std::size_t at = start + (multiline ? 3 : 1); at < toml.size(); ++at) {
    if (toml[at] == '\\' && quote == '"') {
      ++at;
    } else if (!multiline && toml[at] == quote) {
      return at;
    } else if (multiline && toml.substr(at).starts_with(triple)) {
      // The text itself may end in quotes.
      return std::min(toml.find_first_not_of(quote, at), toml.size()) - 1;
    }
  }
  return toml.size();
}

}  // namespace

std::optional<std::size_t> find_deep_nesting(std::string_view toml) {
  int parts = 1;
  int brackets = 0;
  for (std::size_t at = 0; at < toml.size(); ++at) {
    const char letter = toml[at];
    if (letter == '"' || letter == '\'') at = end_of_string(toml, at);
    if (letter == '#') at = std::min(toml.find('\n', at), toml.size()) - 1;
    if (letter == '.') ++parts;
    if (letter == ',' || letter == '=' || letter == '\n') parts = 1;
    if (letter == '[' || letter == '{') ++brackets;
    if (letter == ']' || letter == '}') --brackets;
    if (std::max(parts, brackets) > kDeepestNesting) return at;
  }
  return std::nullopt;
}

}  // namespace ordq
