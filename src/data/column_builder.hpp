#pragma once

#include <unordered_map>

#include "data/table.hpp"

namespace ordq {

/// Makes a Column from the text of its cells.
class ColumnBuilder {
 public:
  /// Without `decimal`, a number may have a point or a comma.
  ColumnBuilder(std::string name, const std::string& file, std::optional<char> decimal)
      : column_{.name = std::move(name)}, file_(&file), decimal_(decimal) {}

  void add_value(std::string_view cell, std::int64_t line);
  void add_word(std::string_view cell, std::int64_t line);
  Column finish() &&;

  /// Throws InputError unless the numbers agree on the decimal mark and leave no doubt about it.
  friend void require_one_decimal_mark(const std::vector<ColumnBuilder>& builders, char separator);

 private:
  /// The first number that had a certain mark, and whether any proved the mark to be decimal.
  struct MarkUse {
    std::string example{};
    std::int64_t line = 0;
    bool certain = false;

    void note(std::string_view number, char mark, std::int64_t at_line);
    void merge(const MarkUse& other);
    void require_certain(char mark, const std::string& file) const;
  };

  Column column_;
  const std::string* file_;
  std::optional<char> decimal_;
  std::unordered_map<std::string, int> known_words_;
  MarkUse points_;
  MarkUse commas_;
};

}  // namespace ordq
