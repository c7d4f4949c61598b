#pragma once

#include "core/text.hpp"

namespace ordq {

/// Lines in which the cells stand in columns, two spaces apart.
std::string align_columns(const std::vector<Names>& rows, std::string_view indent = "");

}  // namespace ordq
