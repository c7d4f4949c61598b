#include "unfold/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "table/column_profile.hpp"
#include "table/known_values.hpp"
#include "unfold/edges.hpp"

namespace ordq {
namespace {

constexpr Index kFlowBins = 4;
constexpr int kSubBins = 6;

class EventReader {
 public:
  /// The columns with these names must hold numbers.
  EventReader(const EventFile& file, const Names& names)
      : file_(file),
        reader_(format_of(file.path, file.reading.format)
                    .open({.path = file.path,
                           .known = {.name = names.front(), .may_stand_alone = true},
                           .csv = file.reading.csv,
                           .table = file.reading.table})),
        uses_(reader_->header().names.size(), CellUse::kSkip) {
    for (const std::string& name : names) columns_.push_back(use(name));
    if (file.where.empty()) return;
    const std::size_t sign = file.where.find('=');
    if (sign == std::string::npos)
      throw InputError(ticked(file.where) + " does not choose rows", {}, "write `COLUMN=VALUE`");
    filter_ = use(std::string(trim(file.where.substr(0, sign))));
    wanted_ = trim(file.where.substr(sign + 1));
  }

  [[nodiscard]] bool has(const std::string& name) const {
    return position_in(reader_->header().names, name, casefold).has_value();
  }

  /// Calls `take(values, table, row)` for each event. A missing value is NaN.
  template <class Take>
  void for_each(Notices& notices, const Take& take) {
    Reals values(columns_.size());
    bool found = false;
    reader_->read_parts(uses_, [&](const Table& table) {
      notices.insert(notices.end(), table.notices.begin(), table.notices.end());
      for (const int column : columns_)
        require_numbers(table, table.columns[column], profile_of(table.columns[column]),
                        "only the columns that are named need numbers");
      for (const int row : chosen_rows(table)) {
        for (int i = 0; const int column : columns_)
          values[i++] = table.columns[column].numbers[row];
        take(values, table, row);
        found = true;
      }
    });
    if (!found)
      throw InputError(filter_ ? "no event has " + ticked(file_.where) : "the file has no events",
                       {.file = file_.path}, filter_ ? "check the value" : "add a row for each");
  }

 private:
  int use(const std::string& name) {
    const TableHeader& header = reader_->header();
    const std::optional<int> column = position_in(header.names, name, casefold);
    if (!column)
      throw InputError("the file has no column " + ticked(name), header.place,
                       suggest(name, header.names, "it has"));
    uses_[*column] = CellUse::kValues;
    return *column;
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
  std::optional<int> filter_;
  std::string wanted_;
};

/// -1 below the edges, and the number of bins from the last edge on or for NaN.
Index bin_at(const Vector& edges, double value) {
  const std::span<const double> all(edges.data(), edges.size());
  return std::ranges::upper_bound(all, value) - all.begin() - 1;
}

/// Ends the outermost filled flow bin where the simulation ends. Otherwise its density would be too
/// low for the smoothness prior.
void trim_flow_bins(Vector& edges, double lowest, double highest) {
  const Index last = edges.size() - 1;
  if (const Index bin = bin_at(edges, lowest); bin >= 0 && bin < kFlowBins) edges[bin] = lowest;
  if (const Index bin = bin_at(edges, highest);
      bin < last && bin >= last - kFlowBins && highest > edges[bin])
    edges[bin + 1] = highest;
}

/// Sorts simulated events into the histograms of a detector.
class SimulatedEvents {
 public:
  SimulatedEvents(const Vector& edges, Vector cell_edges)
      : edges_(extended(edges, kFlowBins)),
        cell_edges_(std::move(cell_edges)),
        by_ratios_(is_geometric(edges)),
        lowest_(edges[0]),
        highest_(edges[edges.size() - 1]),
        simulation_(Simulation::of_size(cells(), bins())),
        // Where bins are very many they are narrow too, and sub_bins would only take memory.
        sub_bins_(cells() * bins() > 1'000'000 ? 0 : kSubBins,
                  {simulation_.observed, simulation_.lost}) {}

  void add(double measured, double truth, double weight) {
    const auto fill = [&](auto& histogram, auto... place) {
      histogram.sums(place...) += weight;
      histogram.squares(place...) += weight * weight;
    };
    const Index cell = bin_at(cell_edges_, measured);
    const Index bin = bin_at(edges_, truth);
    const bool is_inside = bin >= 0 && bin < bins();
    lowest_ = std::fmin(lowest_, truth);
    highest_ = std::fmax(highest_, truth);
    if (cell < 0 || cell == cells()) {
      if (is_inside) fill(simulation_.lost, bin);
      if (is_inside && !sub_bins_.empty()) fill(sub_bin_at(bin, truth).lost, bin);
    } else if (std::isnan(truth)) {
      fill(simulation_.fakes, cell);
    } else if (is_inside) {
      fill(simulation_.observed, cell, bin);
      if (!sub_bins_.empty()) fill(sub_bin_at(bin, truth).observed, cell, bin);
    } else {
      fill(simulation_.far_flow, cell, Index{bin < 0 ? 0 : 1});
    }
  }

  Detector detector(const std::string& path, Notices& notices) && {
    trim_flow_bins(edges_, lowest_, highest_);
    Detector detector = detector_of(std::move(simulation_), path, notices);
    detector.edges = edges_;
    detector.flow_bins = kFlowBins;
    detector.sub_bins = std::move(sub_bins_);
    return detector;
  }

 private:
  [[nodiscard]] Index cells() const { return cell_edges_.size() - 1; }
  [[nodiscard]] Index bins() const { return edges_.size() - 1; }

  SubBin& sub_bin_at(Index bin, double truth) {
    const double low = edges_[bin];
    const double high = edges_[bin + 1];
    const double share =
        by_ratios_ ? std::log(truth / low) / std::log(high / low) : (truth - low) / (high - low);
    return sub_bins_[std::min(static_cast<int>(share * kSubBins), kSubBins - 1)];
  }

  Vector edges_;  ///< With those of the flow bins.
  Vector cell_edges_;
  bool by_ratios_;
  double lowest_;
  double highest_;
  Simulation simulation_;
  std::vector<SubBin> sub_bins_;
};

}  // namespace

Detector read_simulation(const EventFile& file, const EventColumns& columns, const Vector& edges,
                         const Vector& cell_edges, Notices& notices) {
  require_size_limits(cell_edges.size() - 1, edges.size() - 1, {});
  Names names{columns.measured, columns.truth};
  if (!columns.weight.empty()) names.push_back(columns.weight);
  SimulatedEvents events(edges, cell_edges);
  EventReader(file, names).for_each(notices, [&](const Reals& values, const Table& table, int row) {
    const double weight = values.size() > 2 ? values[2] : 1;
    if (std::isnan(weight) || std::abs(weight) > 1e100)
      throw InputError(fmt::format("the weight in column {} is missing, or beyond 1e100",
                                   ticked(columns.weight)),
                       table.place(row), "give each event a weight, or 0 to leave it out");
    events.add(values[0], values[1], weight);
  });
  return std::move(events).detector(file.path, notices);
}

Vector read_measurements(const EventFile& file, const EventColumns& columns,
                         const Vector& cell_edges, Notices& notices) {
  Vector counts = Vector::Zero(cell_edges.size() - 1);
  std::int64_t outside = 0;
  EventReader reader(file, {columns.measured});
  reader.for_each(notices, [&](const Reals& values, const Table& /*table*/, int /*row*/) {
    if (const Index cell = bin_at(cell_edges, values[0]); cell >= 0 && cell < counts.size()) {
      ++counts[cell];
    } else if (!std::isnan(values[0])) {
      ++outside;
    }
  });
  if (outside > 0)
    notices.push_back(omission(fmt::format(
        "{} of the data measured outside the edges, and left out", counted(outside, "event"))));
  if (reader.has(columns.weight.empty() ? "weight" : columns.weight))
    notices.push_back(warning(fmt::format(
        "the weights in {} are not used; each event of the data counts once", file.path)));
  return counts;
}

}  // namespace ordq
