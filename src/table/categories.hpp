#pragma once

#include <optional>

#include "table/table.hpp"

namespace ordq {

/// A column as categories. Spellings that differ in letter case or spaces are one, and so are `5`
/// and `5.0`. Numbers come first, by value, and words follow in the order of their folded text.
struct Categories {
  Names names;
  Labels codes;                   ///< -1 where the value is missing.
  std::optional<Names> merged{};  ///< Two spellings that were taken as one.
};

Categories categories_of(const Column& column);

}  // namespace ordq
