// A table in HDF5: a group whose vectors and matrices are equally long, or one matrix.

#include "hdf5/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "table/formats/list.hpp"

namespace ordq::formats {
namespace {

class Hdf5Reader final : public TableReader {
 public:
  explicit Hdf5Reader(const FileRequest& request) : header_{.place = {.file = request.path}} {
    std::vector<hdf5::Entry> entries = entries_at(request.table);
    // A file that is just one group, or one matrix, needs no `table`.
    if (entries.size() == 1 && entries.front().is_group) entries = entries_at(entries.front().path);
    header_.numbered = entries.size() == 1 && entries.front().shape.size() == 2;

    for (const hdf5::Entry& entry : entries) {
      if (entry.is_group) groups_.push_back(entry.path);
      if (!entry.shape.empty()) add_dataset(entry);
    }
    if (!header_.names.empty()) return;
    throw InputError("there is no vector or matrix here", header_.place,
                     groups_.empty()
                         ? Message("give a dataset for each column, or a matrix")
                         : "name a group: " + option("table") + " may be " + listed(groups_, "or"));
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    std::optional<Table> table;
    std::vector<Column> columns(uses.size());
    const Dataset* first_read = nullptr;
    for (const Dataset& dataset : datasets_) {
      const auto own = std::span(uses).subspan(dataset.first_column, dataset.columns);
      if (std::ranges::count(own, CellUse::kSkip) == dataset.columns) continue;
      if (first_read == nullptr) first_read = &dataset;
      require_like(dataset.entry, first_read->entry);
      const Array array =
          guarded([&] { return hdf5::read_dataset(header_.place.file, dataset.entry.path); });
      if (!table) table = table_of_arrays(header_.place.file, array.shape.front());
      for (std::int64_t j = 0, at = dataset.first_column; j < dataset.columns; ++j, ++at)
        columns[at] = column_of_array(header_.names[at], array, j, own[j], table->file);
    }
    table.value().columns = std::move(columns);
    if (!groups_.empty())
      table->notices.push_back(
          omission("groups within the table are left out: " + listed(groups_)));
    return *std::move(table);
  }

 private:
  struct Dataset {
    hdf5::Entry entry;
    std::int64_t first_column;
    std::int64_t columns;
  };

  template <class Call>
  [[nodiscard]] std::invoke_result_t<Call> guarded(const Call& call) const {
    try {
      return call();
    } catch (const hdf5::Refusal& refusal) {
      throw InputError(
          fmt::format("cannot read it as HDF5: {}", refusal.what()), header_.place,
          refusal.fix().empty() ? "the file is damaged, so copy or write it again" : refusal.fix());
    } catch (const std::runtime_error& error) {
      throw InputError(fmt::format("cannot read it as HDF5: {}", error.what()), header_.place,
                       "check that the file is whole and " + option("table") + " is right, and " +
                           option("drop") + " what is no column");
    }
  }

  [[nodiscard]] std::vector<hdf5::Entry> entries_at(const std::string& path) const {
    // The path may also lead into a group of pandas, as `df/table` does.
    for (std::filesystem::path group = path; group.has_relative_path();
         group = group.parent_path()) {
      if (!guarded([&] { return hdf5::has_attribute(header_.place.file, group, "pandas_type"); }))
        continue;
      throw InputError(
          "pandas wrote this file in a layout of its own, with pickled Python objects, which ordq "
          "never loads",
          header_.place,
          "if you trust the file, convert it: `pandas.read_hdf(FILE).to_parquet(NEW)`, or "
          "`.to_csv(NEW, index=False)`");
    }
    return guarded([&] { return hdf5::list(header_.place.file, path); });
  }

  void add_dataset(const hdf5::Entry& entry) {
    const std::string name = entry.path.substr(entry.path.rfind('/') + 1);
    if (!is_text(name))
      throw InputError("a dataset's name is not UTF-8 text", header_.place, "rename it");
    const bool matrix = entry.shape.size() == 2 && entry.shape[1] != 1;
    const std::int64_t columns = matrix ? entry.shape[1] : 1;
    require_column_limit(columns, header_.place);
    require_column_limit(columns + count_of(header_.names), header_.place);
    datasets_.push_back(
        {.entry = entry, .first_column = count_of(header_.names), .columns = columns});
    for (std::int64_t j = 0; j < columns; ++j)
      header_.names.push_back(matrix ? fmt::format("{}[{}]", name, j) : name);
    if (header_.numbered) header_.names = column_numbers(columns);
  }

  void require_like(const hdf5::Entry& entry, const hdf5::Entry& first) const {
    if (entry.shape.size() <= 2 && entry.shape.front() == first.shape.front()) return;
    throw InputError(
        entry.shape.size() > 2
            ? fmt::format("{} has {} dimensions", ticked(entry.path), entry.shape.size())
            : fmt::format("{} has {}, but {} has {}", ticked(entry.path),
                          counted(entry.shape.front(), "row"), ticked(first.path),
                          first.shape.front()),
        header_.place,
        "give equally long vectors and matrices, and " + option("drop") + " the others");
  }

  TableHeader header_;
  std::vector<Dataset> datasets_;
  Names groups_;
};

}  // namespace

Format hdf5_format() {
  return {.name = "hdf5", .extensions = {".h5", ".hdf5", ".hdf"}, .open = open_with<Hdf5Reader>};
}

}  // namespace ordq::formats
