#pragma once

// The first records of a CSV file, from which its layout is found.

#include <span>

#include "core/text.hpp"
#include "table/text_file.hpp"

namespace ordq {

struct CsvLine {
  Names fields;
  int filled;
  bool has_number;
  std::int64_t number;
  std::size_t offset;
  std::size_t end_offset;
  std::int64_t end_number;

  /// The filled fields, and the empty first one that stands above an index.
  [[nodiscard]] int reach() const { return filled + (fields.front().empty() ? 1 : 0); }
  [[nodiscard]] bool is_like_data() const { return has_number && filled > 1; }
};

/// The first few dozen that are not blank.
std::vector<CsvLine> first_lines(const TextFile& file, char separator);

/// How many of the lines `below` the header are part of it: a survey tool's questions and ids, or
/// the columns' units.
int further_header_lines(const CsvLine& header, std::span<const CsvLine> below);

/// Whether each line starts with a name of its own that the header has no field for, as R writes.
bool has_unnamed_row_names(const TextFile& file, const CsvLine& header,
                           std::span<const CsvLine> below);

}  // namespace ordq
