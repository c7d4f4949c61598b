#include "data/picked_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/random.hpp"
#include "data/annotations.hpp"
#include "table/cell_text.hpp"
#include "table/formats/reader.hpp"

namespace ordq {
namespace {

Table picked_table(const std::string& path) {
  const auto reader = format_of(path, "").open({.path = path, .known = {.name = "probability"}});
  const TableHeader& header = reader->header();
  std::vector<CellUse> uses(header.names.size(), CellUse::kWords);
  Items order;
  for (const std::string& name : kPickedColumns) {
    const std::optional<int> position = position_in(header.names, name, casefold);
    if (!position)
      throw InputError("the file lacks the column " + ticked(name), header.place,
                       "give " + option("gold_file") + " a file that `ordq pick` wrote");
    order.push_back(*position);
    if (name != "gold") uses[*position] = CellUse::kValues;
  }
  for (const int column : all_items(count_of(uses))) {
    if (std::ranges::count(order, column) == 0) order.push_back(column);
  }
  Table table = reader->read(uses);
  table.columns = pick(table.columns, order);
  return table;
}

/// The place of each row among the column's distinct values, as a spreadsheet sorts them.
Items sorting_places(const Column& column) {
  using Cell = std::pair<double, std::string>;
  const auto cells =
      column_of<std::vector<Cell>>(all_items(std::ssize(column.numbers)), [&](int row) {
        const std::string text = column.text(row);
        const std::optional<double> number = number_with_any_mark(text);
        return number ? Cell(*number, "") : Cell(HUGE_VAL, casefold(text));
      });
  const std::set<Cell> distinct(cells.begin(), cells.end());
  const std::vector<Cell> sorted(distinct.begin(), distinct.end());
  return column_of<Items>(cells, [&](const Cell& cell) {
    return static_cast<int>(std::ranges::lower_bound(sorted, cell) - sorted.begin());
  });
}

/// Whether the file is in the order of these places, which no shuffle would give once in a million.
bool is_sorted_by(const Items& places) {
  if (!std::ranges::is_sorted(places) && !std::ranges::is_sorted(places, std::greater()))
    return false;
  double log_orders = 0;
  std::vector<int> seen(places.size());
  for (int rows = 0; const int place : places) log_orders += std::log(1.0 * ++rows / ++seen[place]);
  return log_orders > std::log(1e6);
}

/// Whether nine tenths of the pairs of a labelled and an unlabelled row lie the same way, beyond
/// chance by Mann and Whitney's test.
bool is_separated_by(const Items& places, const Items& labelled) {
  constexpr double kDeviations = 4.5;
  const int values = std::ranges::max(places) + 1;
  const Vector all = as_vector(class_sizes(places, values));
  const Vector with = as_vector(class_sizes(pick(places, labelled), values));
  const Vector without = all - with;
  double above = 0;
  double passed = 0;
  for (Index place = 0; place < values; passed += without[place++]) above += with[place] * passed;
  const double pairs = with.sum() * without.sum();
  const double untied = pairs - with.dot(without);
  const double rows = all.sum();
  const double variance =
      pairs * (std::pow(rows, 3) - all.array().cube().sum()) / (12 * rows * (rows - 1));
  return std::abs(above - untied / 2) > std::max(kDeviations * std::sqrt(variance), 0.4 * untied);
}

Reals places_in(const PickedFile& file, int shuffle) {
  return column_of<Reals>(file.rows,
                          [&](std::int64_t row) { return place_in_shuffle(row, shuffle); });
}

/// Whether the labelled rows are nine tenths of a first part of the shuffle, and the file is still
/// in that order or chance cannot explain it.
bool is_first_part(const PickedFile& file) {
  const double rows = file.table.rows();
  const double labelled = count_of(file.labelled);
  return std::ranges::any_of(all_items(kShuffles), [&](int shuffle) {
    const Reals places = places_in(file, shuffle);
    const double last = std::ranges::max(pick(places, file.labelled));
    const auto part = static_cast<double>((vector_of(places).array() <= last).count());
    const double chance =
        std::min(std::pow(part / rows, labelled), std::pow(1 - labelled / rows, rows - part));
    return labelled >= 0.9 * part && (std::ranges::is_sorted(places) || chance < 1e-6);
  });
}

/// Of the rows up to the last label, in a file that is still in the order of its shuffle; or
/// else 1.
double share_passed_over(const PickedFile& file) {
  const auto is_shuffle = [&](int shuffle) {
    return std::ranges::is_sorted(places_in(file, shuffle));
  };
  if (std::ranges::none_of(all_items(kShuffles), is_shuffle)) return 1;
  const Vector weights = vector_of(file.inverse_probabilities);
  return 1 - weights(file.labelled).sum() / weights.head(file.labelled.back() + 1).sum();
}

/// Returns `PickedFile::skipped_share`. A few rows may have been skipped for their content, which
/// the test of the scores then sees.
double require_random_part(const PickedFile& file) {
  const int rows = file.table.rows();
  const int labelled = count_of(file.labelled);
  if (labelled == rows || labelled == 0 || is_first_part(file)) return 0;
  const bool is_one_end =
      file.labelled.back() < labelled || file.labelled.front() == rows - labelled;
  const auto refuse = [&](const std::string& finding) {
    throw InputError(
        fmt::format("{} and then partly labelled, so its {} are no random draw", finding,
                    counted(labelled, "label")),
        {.file = file.table.file},
        fmt::format("label the other {} too; a part is valid only in the order that `ordq pick` "
                    "wrote",
                    counted(rows - labelled, "row")));
  };
  const Column* separating = nullptr;
  for (const Column& column : file.table.columns) {
    // The labels, and any notes on them, are blank in the other rows.
    Items filled = all_items(rows);
    std::erase_if(filled, [&](int row) { return is_missing(column.text(row)); });
    if (std::ranges::includes(file.labelled, filled)) continue;
    const Items places = sorting_places(column);
    if (is_one_end && is_sorted_by(places)) refuse("the file was sorted by " + ticked(column.name));
    if (labelled < 0.9 * rows && is_separated_by(places, file.labelled)) separating = &column;
  }
  if (separating == nullptr) return 0;
  const double skipped = share_passed_over(file);
  if (skipped > 0.25) refuse("to judge by " + ticked(separating->name) + ", the file was sorted");
  return skipped;
}

}  // namespace

double place_in_shuffle(std::int64_t row, std::uint64_t seed) {
  return Rng(Key().with(seed % kShuffles, row)).uniform();
}

std::string picked_name(const std::string& column) {
  return position_in(kPickedColumns, column, casefold) ? "data_" + column : column;
}

PickedFile PickedFile::read(const std::string& path, const Names& classes) {
  PickedFile file{.table = picked_table(path)};
  const Table& table = file.table;
  const Column& numbers = table.columns[0];
  std::set<std::int64_t> seen;
  for (int row = 0; row < table.rows(); ++row) {
    const double number = numbers.numbers[row];
    const bool is_row = number >= 1 && number < 0x1p53 && number == std::rint(number);
    if (!is_row || !seen.insert(static_cast<std::int64_t>(number)).second)
      throw InputError(fmt::format("{} in column `row` {}", ticked(numbers.text(row)),
                                   is_row ? "comes twice" : "is not the number of a row"),
                       table.place(row), "change nothing but the column `gold`");
    file.rows.push_back(static_cast<std::int64_t>(number) - 1);
    const Column& gold = table.columns[2];
    if (!gold.means_missing(trim(gold.text(row))) || position_in(classes, gold.text(row), casefold))
      file.labelled.push_back(row);
  }
  file.inverse_probabilities = gold_weights_in(table, table.columns[1], Labels(table.rows(), 0));
  file.skipped_share = require_random_part(file);
  return file;
}

double PickedFile::weight(int position) const {
  return inverse_probabilities[position] * table.rows() / count_of(labelled);
}

// The sum of the weights varies with their spread, and with the number of rows in a first part.
bool PickedFile::lacks_rows(double open) const {
  constexpr double kLeastShare = 0.95;
  constexpr double kDeviations = 4;
  const Vector weights = vector_of(inverse_probabilities);
  if (weights.sum() >= kLeastShare * open) return false;
  double part = 1;
  for (int shuffle = 0; shuffle < kShuffles; ++shuffle)
    part = std::min(part, std::ranges::max(places_in(*this, shuffle)));
  const double variance = 1 / effective_size(weights) - part / table.rows();
  return std::log(weights.sum() / (kLeastShare * part * open)) <
         -kDeviations * std::sqrt(std::max(variance, 0.0));
}

}  // namespace ordq
