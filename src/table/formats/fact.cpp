// The events of the FACT telescope, as the 20 features of Bunse et al. (2022) and log10 of the
// energy.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hdf5/hdf5.hpp"
#include "table/formats/list.hpp"

namespace ordq::formats {
namespace {

constexpr const char* kEnergy = "corsika_event_header_total_energy";

Names derived_features() { return {"log_size", "area", "size_area", "cog_r"}; }

Names plain_features() {
  return {"size",
          "width",
          "length",
          "skewness_trans",
          "skewness_long",
          "concentration_cog",
          "concentration_core",
          "concentration_one_pixel",
          "concentration_two_pixel",
          "leakage1",
          "leakage2",
          "num_islands",
          "num_pixel_in_shower",
          "photoncharge_shower_mean",
          "photoncharge_shower_variance",
          "photoncharge_shower_max"};
}

class FactReader final : public TableReader {
 public:
  explicit FactReader(const FileRequest& request)
      : group_(request.table.empty() ? "events" : request.table),
        header_{.names = derived_features(), .place = {.file = request.path}} {
    std::ranges::copy(plain_features(), std::back_inserter(header_.names));
    header_.names.emplace_back("log10_energy");
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    std::vector<Eigen::ArrayXd> columns;
    const Eigen::ArrayXd size = events("size");
    const Eigen::ArrayXd area = std::numbers::pi * events("width") * events("length");
    columns.emplace_back(size.log());
    columns.push_back(area);
    columns.emplace_back(size / area);
    columns.emplace_back((events("cog_x").square() + events("cog_y").square()).sqrt());
    for (const std::string& name : plain_features()) columns.push_back(events(name));
    for (Eigen::ArrayXd& column : columns)
      column = column.cast<float>().cast<double>();  // As the authors keep them.
    columns.emplace_back(uses.back() == CellUse::kSkip ? Eigen::ArrayXd::Zero(size.size())
                                                       : Eigen::ArrayXd(events(kEnergy).log10()));

    Table table = table_of_arrays(header_.place.file, size.size());
    std::erase_if(table.lines, [&](std::int64_t row) {
      return std::ranges::any_of(
          columns, [&](const Eigen::ArrayXd& column) { return !std::isfinite(column[row]); });
    });
    if (table.lines.empty())
      throw InputError("no event has finite features", header_.place,
                       "check that the file holds image parameters");
    if (const Index dropped = size.size() - table.rows(); dropped > 0)
      table.notices.push_back(omission(
          fmt::format("{} with a value that is not finite dropped", counted(dropped, "event"))));
    for (std::size_t j = 0; j < columns.size(); ++j) {
      Column& column = table.columns.emplace_back(Column{.name = header_.names[j]});
      for (const std::int64_t row : table.lines) column.numbers.push_back(columns[j][row] + 0.0);
      columns[j] = {};
    }
    return table;
  }

 private:
  Eigen::ArrayXd events(const std::string& name) {
    const std::string path = fmt::format("{}/{}", group_, name);
    const auto refuse = [&](std::string_view cause) {
      throw InputError(fmt::format("cannot read it as FACT's events: {}", cause), header_.place,
                       "give the whole file of simulated gamma rays that FACT-Tools wrote");
    };
    Array array;
    try {
      array = hdf5::read_dataset(header_.place.file, path);
    } catch (const std::runtime_error& error) {
      refuse(error.what());
    }
    if (array.shape.size() != 1 || std::holds_alternative<Names>(array.values))
      refuse(ticked(path) + " is no vector of numbers");
    const Index count = array.shape.front();
    if (events_.value_or(count) != count)
      refuse(fmt::format("{} has {}, not {}", ticked(path), counted(count, "row"), *events_));
    events_ = count;
    if (const auto* reals = std::get_if<Reals>(&array.values))
      return Eigen::Map<const Eigen::ArrayXd>(reals->data(), count);
    return Eigen::Map<const Eigen::ArrayX<std::int64_t>>(std::get<Integers>(array.values).data(),
                                                         count)
        .cast<double>();
  }

  std::string group_;
  TableHeader header_;
  std::optional<Index> events_;
};

}  // namespace

Format fact_format() { return {.name = "fact", .open = open_with<FactReader>}; }

}  // namespace ordq::formats
