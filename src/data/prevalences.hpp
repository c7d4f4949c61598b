#pragma once

// Files of class shares in LeQua's format: the header `id,0,1,...`, and a row for each sample.

#include <optional>

#include "core/error.hpp"
#include "core/record.hpp"

namespace ordq {

/// How far a share that a user wrote, or the sum of such shares, may be off; LeQua's own bound.
inline constexpr double kShareTolerance = 0.001 + 1e-9;

struct Prevalences {
  std::string file{};
  std::int64_t header_line = 0;
  Names columns{};
  int first_id = 0;  ///< 0 or 1; the others follow without gaps.
  Matrix shares{};   ///< A row per id, as the file has it: each sums to 1 within 0.001.
  std::vector<std::int64_t> lines{};

  [[nodiscard]] int samples() const { return count_of(lines); }
  [[nodiscard]] Place place(int row) const { return {.file = file, .line = lines[row]}; }
  /// The shares in the order of these names; nothing unless the header has just those.
  [[nodiscard]] std::optional<Matrix> shares_of(const Names& names) const;
  /// Throws InputError: the header does not fit these classes.
  [[noreturn]] void refuse_columns(const Names& classes, std::string fix) const;
  /// A share of the row that is no multiple of 1/size, up to the three decimals that files keep.
  [[nodiscard]] std::optional<double> impossible_share(int row, int size) const;
  /// Warns of the first row that has one for its sample's size.
  void check_sizes(const std::vector<int>& sizes, Notices& notices) const;
};

/// The rows may come in any order. Throws InputError with the file and the line.
Prevalences read_prevalences(const std::string& path);

/// Where each of `wanted` stands among `names`, in any letter case; empty unless the two lists
/// hold the same names.
Items positions_among(const Names& names, const Names& wanted);

/// The classes that a submission numbers 0, 1 and so on: by their names if those are these
/// numbers, and otherwise in their order.
Items submission_order(const Names& classes);

/// "0", "1" and so on.
Names numbers_below(int count);

/// `id`, and the numbers of the classes.
Names submission_header(int classes);

}  // namespace ordq
