#pragma once

// Users' text stays text in every format.

#include <string>
#include <string_view>

namespace ordq {

/// In quotes. A byte that is not UTF-8, as in a file's name, becomes U+FFFD.
std::string json_text(std::string_view text);
std::string latex_text(std::string_view text);
std::string markdown_text(std::string_view text);

}  // namespace ordq
