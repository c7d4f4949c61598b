#pragma once

#include <array>
#include <unordered_map>

#include "table/table.hpp"

namespace ordq {

/// Finds values among known ones, such as a model's classes or a feature's categories.
///
/// A value is tried as it is written, then in any letter case, then as a `plain_answer`, and last
/// as a number or a truth value. So `5.0` finds `5`, while `3.1` and `3.10` each find their own.
/// A value label also finds its code, and a code its label. Two different labels never match.
class KnownValues {
 public:
  static constexpr int kUnknown = -1;

  /// A list of names converts to it.
  KnownValues(Names names, Aliases aliases = {});  // NOLINT(*-explicit-*)

  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] const Aliases& aliases() const { return aliases_; }

  [[nodiscard]] std::optional<int> find(const std::string& value) const;
  /// The positions of the distinct values of one column, or `kUnknown`. Where `1` could be a label
  /// or a code, all values are read in the way that finds the most of them.
  [[nodiscard]] Labels find_all(const Names& values, const Aliases& aliases = {}) const;
  /// The position of each row's value. `otherwise` gives the result for an unknown value, and is
  /// called for its first row.
  [[nodiscard]] Labels of_rows(const Column& column,
                               const std::function<int(int row)>& otherwise) const;

  /// The aliases that these names get from a column's. One that several of its values find gets
  /// none.
  [[nodiscard]] Aliases aliases_from(const Aliases& of_column) const;

 private:
  /// Positions by each form of their spelling, from the strictest to the loosest.
  class SpellingIndex {
   public:
    explicit SpellingIndex(const Names& spellings);
    [[nodiscard]] int find(const std::string& text) const;

   private:
    std::array<std::unordered_map<std::string, int>, 4> by_form_;
  };

  Names names_;
  Aliases aliases_;
  SpellingIndex by_name_;
  SpellingIndex by_alias_;
};

}  // namespace ordq
