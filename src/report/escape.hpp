#pragma once

// Users' text stays text in LaTeX and Markdown.

#include <string>
#include <string_view>

namespace ordq {

std::string latex_text(std::string_view text);
std::string markdown_text(std::string_view text);

}  // namespace ordq
