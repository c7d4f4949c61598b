#pragma once

// Files of class shares in LeQua's format: the header `id,0,1,...`, and a row for each sample.

#include "core/error.hpp"
#include "core/record.hpp"

namespace ordq {

struct Prevalences {
  std::string file{};
  std::int64_t header_line = 0;
  Names columns{};
  int first_id = 0;  ///< 0 or 1; the others follow without gaps.
  Matrix shares{};   ///< A row per id, as the file has it: each sums to 1 within 0.001.
  std::vector<std::int64_t> lines{};

  [[nodiscard]] int samples() const { return count_of(lines); }
  [[nodiscard]] Place place(int row) const { return {.file = file, .line = lines[row]}; }
  /// The shares in the order of these classes. The header names the classes, or numbers them
  /// from 0; anything else throws InputError.
  [[nodiscard]] Matrix shares_of(const Names& classes) const;
};

/// The rows may come in any order. Throws InputError with the file and the line.
Prevalences read_prevalences(const std::string& path);

/// Where each of `wanted` stands among `names`, in any letter case; empty unless the two lists
/// hold the same names.
Items positions_among(const Names& names, const Names& wanted);

/// "0", "1" and so on.
Names numbers_below(int count);

}  // namespace ordq
