#include "unfold/event_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "table/cell_text.hpp"
#include "table/column_profile.hpp"
#include "table/known_values.hpp"
#include "unfold/stand_ins.hpp"

namespace ordq {
namespace {

/// One pass through a file.
class EventReader {
 public:
  /// The columns with these names must hold numbers.
  EventReader(const EventFile& file, const Names& names) : file_(file) {
    const std::size_t sign = file.where.find('=');
    if (!file.where.empty() && sign == std::string::npos)
      throw InputError(ticked(file.where) + " does not choose rows", {}, "write `COLUMN=VALUE`");
    const std::string filter(trim(file.where.substr(0, sign)));
    reader_ = file.open_held ? file.open_held() : open_file(names, filter);
    uses_.resize(all_names().size(), CellUse::kSkip);
    for (const std::string& name : names) columns_.push_back(use(name));
    if (!file.weight.empty() &&
        (!file.weight_is_optional || position_in(all_names(), file.weight, casefold)))
      weight_ = use(file.weight);
    if (file.where.empty()) return;
    filter_ = use(filter);
    wanted_ = trim(file.where.substr(sign + 1));
  }

  [[nodiscard]] const Names& all_names() const { return reader_->header().names; }

  /// Calls `take(values, weight)` for each event. A missing value is NaN.
  template <class Take>
  void for_each(Notices& notices, const Take& take) {
    Reals values(columns_.size());
    bool found = false;
    reader_->read_parts(uses_, [&](const Table& table) {
      notices.insert(notices.end(), table.notices.begin(), table.notices.end());
      for (const int column : columns_) require_numbers_in(table, column);
      if (weight_) require_numbers_in(table, *weight_);
      for (const int row : chosen_rows(table)) {
        for (int i = 0; const int column : columns_)
          values[i++] = table.columns[column].numbers[row];
        take(values, weight_at(table, row));
        found = true;
      }
    });
    if (!found)
      throw InputError(filter_ ? "no event has " + ticked(file_.where) : "the file has no events",
                       {.file = file_.path}, filter_ ? "check the value" : "add a row for each");
  }

 private:
  [[nodiscard]] std::unique_ptr<TableReader> open_file(Names wanted,
                                                       const std::string& filter) const {
    wanted.insert(wanted.end(), {file_.weight, filter});
    std::erase(wanted, "");
    return format_of(file_.path, file_.reading.format)
        .open({.path = file_.path,
               .known = {.name = wanted.front(), .may_stand_alone = true},
               .csv = file_.reading.csv,
               .table = file_.reading.table,
               .wanted = wanted});
  }

  int use(const std::string& name) {
    const std::optional<int> column = position_in(all_names(), name, casefold);
    if (!column)
      throw InputError(
          fmt::format("the {} has no column {}", file_.open_held ? "table" : "file", ticked(name)),
          reader_->header().place, suggest(name, all_names(), "it has"));
    uses_[*column] = CellUse::kValues;
    return *column;
  }

  static void require_numbers_in(const Table& table, int column) {
    require_numbers(table, table.columns[column], profile_of(table.columns[column]),
                    "only the columns that are named need numbers");
  }

  [[nodiscard]] double weight_at(const Table& table, int row) const {
    const double weight = weight_ ? table.columns[*weight_].numbers[row] : 1;
    if (std::abs(weight) <= 1e100) return weight;
    throw InputError(
        fmt::format("the weight in column {} is missing, or beyond 1e100", ticked(file_.weight)),
        table.place(row), "give each event a weight, or 0 to leave it out");
  }

  [[nodiscard]] Items chosen_rows(const Table& table) const {
    Items rows = all_items(table.rows());
    if (!filter_) return rows;
    const Labels found =
        KnownValues({wanted_}).of_rows(table.columns[*filter_], [](int) { return 1; });
    std::erase_if(rows, [&](int row) { return found[row] != 0; });
    return rows;
  }

  const EventFile& file_;
  std::unique_ptr<TableReader> reader_;
  std::vector<CellUse> uses_;
  Items columns_;
  std::optional<int> weight_;
  std::optional<int> filter_;
  std::string wanted_;
};

/// The stand-ins of one column, each with a note.
Reals accepted_stand_ins(const StandInFinder& finder, const EventFile& file,
                         const std::string& column, const Vector& edges, Notices& notices) {
  Reals accepted;
  for (const auto& [value, events] : finder.stand_ins()) {
    const std::string finding =
        fmt::format("{} of {} share the value {} in column {}", counted(events, "event"), file.path,
                    value, ticked(column));
    const bool is_inside = value >= edges[0] && value < edges[edges.size() - 1];
    if (is_inside || (!file.open_held && is_pipe(file.path)))
      throw InputError(finding + ", as if it stood for a missing one", {.file = file.path},
                       "if it does, add " + option("missing", {fmt::format("{}", value)}) +
                           "; if it is real, add " + option("missing", {"none"}));
    notices.push_back(note(finding + ", which is taken as missing; if it is real, add " +
                           option("missing", {"none"})));
    accepted.push_back(value);
  }
  return accepted;
}

}  // namespace

Names stream_events(const EventFile& file, const Names& columns, const std::vector<Vector>& edges,
                    EventSink& sink, Notices& notices) {
  std::vector<Reals> missing(columns.size(), file.missing.value_or(Reals()));
  std::vector<StandInFinder> finders(file.missing ? 0 : columns.size());
  const auto read_all = [&](Notices& of_reading) {
    sink.clear();
    EventReader reader(file, columns);
    reader.for_each(of_reading, [&](Reals& values, double weight) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (std::ranges::count(missing[i], values[i]) > 0) values[i] = NAN;
        if (!finders.empty()) finders[i].add(values[i]);
      }
      sink.add(values, weight);
    });
    return reader.all_names();
  };
  Names all_names = read_all(notices);
  bool found = false;
  for (std::size_t i = 0; const StandInFinder& finder : std::exchange(finders, {})) {
    missing[i] = accepted_stand_ins(finder, file, columns[i], edges[i], notices);
    found = !missing[i++].empty() || found;
  }
  if (Notices repeated; found) read_all(repeated);
  return all_names;
}

}  // namespace ordq
