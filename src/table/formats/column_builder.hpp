#pragma once

#include <unordered_map>

#include "table/formats/number_record.hpp"
#include "table/formats/reader.hpp"

namespace ordq {

/// Makes a Column from the text of its cells.
class ColumnBuilder {
 public:
  /// Without `decimal`, a number may have a point or a comma.
  ColumnBuilder(std::string name, const std::string& file, std::optional<char> decimal)
      : column_{.name = std::move(name)}, file_(&file), decimal_(decimal) {}

  [[nodiscard]] const std::string& name() const { return column_.name; }
  /// Makes room for so many cells in all.
  void reserve(std::size_t cells) { column_.numbers.reserve(cells); }
  void add_number(double number) {
    column_.numbers.push_back(number + 0.0);  // -0 becomes 0.
    if (!column_.words.empty()) column_.words.push_back(-1);
  }
  void add_value(std::string_view cell, std::int64_t line);
  /// Adds every `stride`th of `numbers`, none of which is -0.
  void add_numbers(std::span<const double> numbers, std::size_t stride);
  /// Notes how such a number was spelt. True once the column has proved its points to be decimal.
  bool note_point(std::string_view number, std::int64_t line) {
    points_.note(number, '.', line);
    return points_.certain;
  }
  void add_word(std::string_view cell, std::int64_t line);
  /// From now on, it looks out for two spellings of one number, such as `1.1` and `1.10`.
  void watch_spellings() { spelt_.emplace(); }
  /// An empty spelling stands for the plain digits.
  void note_spelling(double number, std::string_view spelling);
  /// Hands over the cells so far. What they have shown of decimal marks stays.
  Column take();

  /// For cells that were handed over: throws InputError unless the numbers agree on the decimal
  /// mark and leave no doubt about it. Notes decimal commas that could be lists instead.
  friend void require_one_decimal_mark(const std::vector<ColumnBuilder>& builders, char separator,
                                       Notices& notices);

 private:
  /// The first number that had a certain mark, and whether any proved the mark to be decimal.
  struct MarkUse {
    std::string example{};
    std::int64_t line = 0;
    bool certain = false;

    /// Lines must come in their order.
    void note(std::string_view number, char mark, std::int64_t at_line);
    void merge(const MarkUse& other);
    void require_certain(char mark, const std::string& file) const;
  };

  Column column_;
  const std::string* file_;
  std::optional<char> decimal_;
  std::unordered_map<std::string, int> known_words_;
  bool numeric_ = false;  ///< Whether some cells that were handed over were mostly numbers.
  MarkUse points_;
  MarkUse commas_;
  bool like_ticked_boxes_ = true;  ///< Whether each number with a comma could list two options.
  std::optional<std::unordered_map<double, std::string>> spelt_;
};

/// Makes a Table from the text of its rows. It keeps references to the header and the uses.
class TableBuilder {
 public:
  TableBuilder(const TableHeader& header, const std::vector<CellUse>& uses,
               std::optional<char> decimal);

  /// Makes room for so many rows in all.
  void reserve(std::size_t rows);
  /// See `ColumnBuilder::watch_spellings`.
  void watch_spellings_of(const std::string& column);
  /// Cells that a short row lacks are empty.
  void add_row(const std::vector<std::string_view>& cells, std::int64_t line);
  /// Whether the uses and the decimal mark allow rows of the following kind.
  [[nodiscard]] bool takes_number_records() const { return takes_number_records_; }
  void add_row(const NumberRecord& record, std::int64_t line);
  [[nodiscard]] const std::vector<ColumnBuilder>& columns() const { return columns_; }
  [[nodiscard]] int rows() const { return count_of(lines_); }
  [[nodiscard]] bool full() const { return lines_.size() == lines_.capacity(); }
  /// Hands over the rows so far. Throws InputError if there are none.
  Table take();

 private:
  void add_line(std::int64_t line);
  void deal_waiting_rows();

  const TableHeader& header_;
  const std::vector<CellUse>& uses_;
  bool takes_number_records_;
  std::vector<ColumnBuilder> columns_;
  std::vector<std::int64_t> lines_;
  Reals
      waiting_;  ///< Rows of numbers. They are transposed in batches, which is kinder to the cache.
  std::optional<int> watched_;
  Items unproven_;  ///< The columns of values in which no point has proved to be decimal.
};

}  // namespace ordq
