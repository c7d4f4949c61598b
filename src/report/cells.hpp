#pragma once

// What the printed forms of a table share.

#include "report/comparison.hpp"

namespace ordq {

/// How a format writes text.
struct Dialect {
  std::string (*escape)(std::string_view text) = [](std::string_view text) {
    return std::string(text);
  };
  std::string_view emphasis = "Bold";  ///< Names how the best methods are marked.
  bool latex = false;
};

struct Cell {
  std::string text{};
  bool marked = false;
};
using Cells = std::vector<std::vector<Cell>>;

/// Each row starts with its label and any setting. All text is escaped.
struct TableCells {
  std::vector<Cell> header;
  Cells body;
  Cells footer;  ///< The uniform guess, or the standings.

  [[nodiscard]] Cells all() const;
};
TableCells cells_of(const Comparison& table, const Dialect& dialect);

/// Whether its cells have more than their means.
bool shows_deviation(const Comparison& table, const Dialect& dialect);

}  // namespace ordq
