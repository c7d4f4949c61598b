#include "unfold/reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/prevalences.hpp"
#include "table/cell_text.hpp"
#include "unfold/events.hpp"

namespace ordq {
namespace {

/// Nothing if the stand-ins are to be detected.
std::optional<Reals> missing_values(const Names& given) {
  if (given.empty()) return std::nullopt;
  if (given.size() == 1 && casefold(given.front()) == "none") return Reals();
  return column_of<Reals>(given, [](const std::string& word) {
    if (const std::optional<double> number = parse_number(word)) return *number;
    throw InputError(option("missing") + " cannot be " + ticked(word), {},
                     "give numbers such as `-999`, or `none`");
  });
}

void require_column_for_each_axis(const Names& columns, const std::string& key,
                                  const BinLayout& layout) {
  if (count_of(columns) == layout.dimensions()) return;
  throw InputError(
      option(key) + fmt::format(" names {}, but the edges of the {}s have {} {}",
                                counted(count_of(columns), "column"), layout.noun,
                                layout.dimensions(), layout.dimensions() == 1 ? "axis" : "axes"),
      {}, "give a column and its edges for each axis, in the same order");
}

/// Bins whose edges are unknown take those of a histogram on them.
void adopt_edges(const RawHistogram& raw, BinLayout& layout) {
  const BinLayout own{.noun = layout.noun, .axes = raw.axes};
  if (layout.edges().empty() && !own.edges().empty() && own.dimensions() == layout.dimensions() &&
      std::ranges::equal(own.axes, layout.axes, {}, &BinnedAxis::bins, &BinnedAxis::bins))
    layout.axes = raw.axes;
}

/// Divides `NAME=VALUE`, which may have several signs, at the first one after which `is_value`
/// holds, or else at the very first. Without any sign, the name and the value are both all of it.
std::pair<std::string, std::string> name_and_value(const std::string& pair, const auto& is_value) {
  std::size_t sign = pair.find('=');
  while (sign != std::string::npos && !is_value(pair.substr(sign + 1)))
    sign = pair.find('=', sign + 1);
  if (sign == std::string::npos) sign = pair.find('=');
  return {pair.substr(0, sign), sign == std::string::npos ? pair : pair.substr(sign + 1)};
}

/// The files of one side of a variation.
struct VariedFiles {
  std::string simulation;
  std::string truth{};  ///< Empty if it is the nominal one.
};

class InputReader {
 public:
  InputReader(const InputOptions& options, const HeldInputs& held, Notices& notices)
      : options_(options), files_(held, options.reading), notices_(notices) {}

  UnfoldingInputs read(const UnfoldingMethod& method) && {
    has_events() ? set_layouts_of_events() : set_layouts_of_response();
    check_layouts();
    method.require_support_of(bins_.dimensions());
    UnfoldingInputs inputs{.samples = observed_samples(),
                           .theories = theories(),
                           .bins = bin_names(),
                           .axes = has_events() ? options_.true_columns
                                                : column_of<Names>(bins_.axes, &BinnedAxis::title)};
    SharedTerms terms = listed_terms();
    terms.check(method);
    const auto varied_files = variation_files();
    for (const std::string& given : {options_.events, options_.background_events}) {
      if (!given.empty()) files_.path(given);
    }

    if (!options_.data.empty()) inputs.samples.push_back(sample_of_events());
    if (!options_.background_events.empty()) add_background_events(terms.background);
    clear_negative_background(terms.background.sums);
    inputs.detector = has_events() ? detector_of_events(options_.events)
                                   : detector_of(nominal_, cells_, bins_, "the response", notices_);
    terms.add_to(inputs.detector);
    for (const auto& [name, sides] : varied_files) {
      VariedDetector& varied = inputs.variations.emplace_back(VariedDetector{.name = name});
      for (const VariedFiles& side : sides)
        terms.add_to(varied.sides.emplace_back(varied_detector(name, side)));
    }
    check_detectors(inputs, method, notices_);
    inputs.files = files_.paths();
    return inputs;
  }

 private:
  [[nodiscard]] bool has_events() const { return !options_.events.empty(); }

  void set_layouts_of_events() {
    bins_.set_edges(options_.edges, "edges");
    cells_.set_edges(options_.measured_edges, "measured_edges");
    require_column_for_each_axis(options_.true_columns, "true", bins_);
    read_observed(cells_.axes.empty() ? BinLayout{.noun = "cell", .axes = bins_.axes} : cells_);
    if (!cells_.axes.empty()) return;
    if (!observed_.empty() && observed_.front().axes.size() == bins_.axes.size())
      cells_.axes = observed_.front().axes;
    if (cells_.edges().empty()) cells_.axes = bins_.axes;
  }

  void set_layouts_of_response() {
    nominal_.response = files_.response(options_.response, cells_, bins_, notices_);
    bins_.set_edges(options_.edges, "edges");
    // The edges of a flattened histogram only number its cells.
    if (cells_.dimensions() < bins_.dimensions()) cells_.axes.front().edges = Vector();
    cells_.set_edges(options_.measured_edges, "measured_edges");
    if (!options_.truth.empty()) {
      nominal_.truth = files_.list("truth", options_.truth, bins_);
      adopt_edges(*nominal_.truth, bins_);
    }
    if (!options_.fakes.empty()) nominal_.fakes = files_.list("fakes", options_.fakes, cells_);
    read_observed(cells_);
    if (!observed_.empty() && cells_.dimensions() == bins_.dimensions())
      adopt_edges(observed_.front(), cells_);
  }

  void check_layouts() const {
    const bool knows_cells = !cells_.edges().empty();
    if (knows_cells && cells_.dimensions() != bins_.dimensions())
      throw InputError(
          fmt::format("the numbers of axes differ: {} true and {} measured", bins_.dimensions(),
                      cells_.dimensions()),
          {},
          "give " + option("edges") + " and " + option("measured_edges") + " once for each axis");
    require_size_limits(cells_.size(), bins_.size(), nominal_.response.place);
    if (!has_events() && options_.data.empty() && options_.background_events.empty()) return;
    if (!knows_cells)
      throw InputError("events cannot be counted, since the response has no measured edges", {},
                       "add " + option("measured_edges"));
    require_column_for_each_axis(options_.measured_columns, "measured", cells_);
  }

  [[nodiscard]] Names bin_names() const {
    if (!bins_.names.empty()) return bins_.names;
    const std::vector<Vector> edges = bins_.edges();
    return edges.empty() ? numbers_below(static_cast<int>(bins_.size())) : names_of_bins(edges);
  }

  void read_observed(const BinLayout& cells) {
    for (const std::string& given : options_.observed)
      std::ranges::move(files_.samples(given, cells), std::back_inserter(observed_));
  }

  std::vector<ObservedSample> observed_samples() {
    std::vector<ObservedSample> samples;
    samples.reserve(observed_.size());
    for (const RawHistogram& raw : observed_)
      samples.push_back({.name = raw.name.empty() ? std::to_string(samples.size()) : raw.name,
                         .place = raw.place,
                         .measurement = measurement_of(raw, cells_, notices_)});
    return samples;
  }

  std::vector<Theory> theories() {
    std::vector<Theory> all;
    for (const std::string& given : options_.theories) {
      const auto exists = [&](const std::string& path) { return files_.has(path); };
      const auto [name, path] =
          exists(given) ? std::pair{given, given} : name_and_value(given, exists);
      const RawHistogram raw = files_.theory(path, bins_);
      const std::string what = "theory " + ticked(name);
      const Histogram<Vector> counts = expectation_of(raw, bins_, what);
      if (counts.sums.minCoeff() < 0 || counts.sums.isZero(0) ||
          std::abs(counts.sums.sum() - 1) < 0.02)
        throw InputError(what + " is negative or empty, or sums to 1", raw.place,
                         "give the expected number of events in each true bin, and not its share");
      all.push_back({.name = name, .counts = counts});
    }
    return all;
  }

  SharedTerms listed_terms() {
    const auto by_bin = [&](const char* key, const std::string& given, const char* what) {
      return given.empty() ? Vector()
                           : expectation_of(files_.list(key, given, bins_), bins_, what).sums;
    };
    SharedTerms terms{
        .efficiencies = by_bin("efficiencies", options_.efficiencies, "the list of efficiencies"),
        .prior = by_bin("prior", options_.prior, "the prior").cwiseMax(0),
        .background = {Vector::Zero(cells_.size()), Vector::Zero(cells_.size())},
        .background_error = options_.background_error,
        .fakes_error = options_.fakes_error};
    if (options_.background.empty()) return terms;
    const RawHistogram raw = files_.list("background", options_.background, cells_);
    terms.background = expectation_of(raw, cells_, "the background");
    if (raw.is_histogram && raw.entries.squares.size() == 0)
      notices_.push_back(
          warning("the background has no squared weights, so it is taken as exact and its error is "
                  "left out"));
    return terms;
  }

  /// `UP,DOWN`, where each may be `RESPONSE+TRUTH`.
  [[nodiscard]] std::vector<VariedFiles> sides_in(const std::string& given) const {
    const auto divided = [&](const std::string& text, char mark) {
      const Names parts = parts_of(text, mark);
      const bool is_pair = parts.size() == 2 &&
                           (!files_.has(text) || (files_.has(parts[0]) && files_.has(parts[1])));
      return is_pair ? parts : Names{text};
    };
    return column_of<std::vector<VariedFiles>>(divided(given, ','), [&](const std::string& side) {
      const Names files = has_events() ? Names{side} : divided(side, '+');
      return VariedFiles{.simulation = files.front(), .truth = files.size() > 1 ? files[1] : ""};
    });
  }

  std::vector<std::pair<std::string, std::vector<VariedFiles>>> variation_files() {
    std::vector<std::pair<std::string, std::vector<VariedFiles>>> all;
    Names taken{"", "total", "data", "response", "background", "smoothing", "misfit"};
    for (const std::string& given : options_.variations) {
      if (given.find('=') == std::string::npos)
        throw InputError(ticked(given) + " is not NAME=FILE", {},
                         "write, for example, `--variation scale=up.csv,down.csv`");
      const auto [name, sides] = name_and_value(given, [&](const std::string& files) {
        return files_.has(sides_in(files).front().simulation);
      });
      if (position_in(taken, name))
        throw InputError("a variation cannot be named " + ticked(name), {},
                         "give each part of the covariance a name of its own");
      taken.push_back(name);
      for (const VariedFiles& side : all.emplace_back(name, sides_in(sides)).second)
        files_.path(side.simulation);
    }
    return all;
  }

  EventFile event_file(const std::string& given, const std::string& where,
                       const std::string& weight) {
    EventFile file = files_.events(given);
    file.where = where;
    file.weight = weight;
    file.missing = missing_values(options_.missing);
    return file;
  }

  [[nodiscard]] EventAxes measured_axes() const {
    return {.columns = options_.measured_columns, .edges = cells_.edges()};
  }

  ObservedSample sample_of_events() {
    const std::string& weight = options_.data_weight;
    const EventFile file =
        event_file(options_.data, options_.data_where, weight == "none" ? "" : weight);
    auto [measurement, outside, unmeasured, columns] =
        read_measurements(file, measured_axes(), notices_);
    const std::string usual = options_.weight.empty() ? "weight" : options_.weight;
    if (weight.empty() && position_in(columns, usual, casefold))
      throw InputError(
          fmt::format("it is not clear whether the column {} weights the data", ticked(usual)),
          {.file = file.path},
          "add " + option("data_weight", {usual}) + ", or " + option("data_weight", {"none"}) +
              " to count each event once");
    for (const auto& [count, cause] : {std::pair(outside, "measured outside the edges"),
                                       std::pair(unmeasured, "without a measured value")}) {
      if (count > 0)
        notices_.push_back(omission(
            fmt::format("{} of the data {}, and left out", counted(count, "event"), cause)));
    }
    return {.name = options_.data,
            .place = {.file = options_.data},
            .measurement = std::move(measurement)};
  }

  void add_background_events(Histogram<Vector>& background) {
    EventFile file = event_file(options_.background_events, "", options_.weight);
    file.weight_is_optional = true;
    const MeasuredEvents events = read_measurements(file, measured_axes(), notices_);
    const double scale = options_.background_scale;
    background.sums += scale * events.measurement.counts.sums;
    background.squares += scale * scale * events.measurement.counts.squares;
    if (file.weight.empty()) return;
    const bool is_weighted = position_in(events.columns, file.weight, casefold).has_value();
    notices_.push_back(note(fmt::format("{} has {} column {}, so the background's events are {}",
                                        file.path, is_weighted ? "the" : "no", ticked(file.weight),
                                        is_weighted ? "weighted by it" : "not weighted")));
  }

  void clear_negative_background(Vector& background) {
    if (const Index negative = (background.array() < 0).count(); negative > 0)
      notices_.push_back(warning(
          fmt::format("the background is negative in {}, taken as 0", counted(negative, "cell"))));
    background = background.cwiseMax(0);
  }

  Detector detector_of_events(const std::string& given) {
    return read_simulation(event_file(given, options_.events_where, options_.weight),
                           {.columns = options_.true_columns, .edges = bins_.edges()},
                           measured_axes(), notices_);
  }

  Detector varied_detector(const std::string& name, const VariedFiles& side) {
    if (has_events()) return detector_of_events(side.simulation);
    const std::string what = "variation " + ticked(name);
    const SimulatedHistograms varied{
        .response = files_.response(side.simulation, cells_, bins_, notices_),
        .truth = side.truth.empty() ? nominal_.truth : files_.list("variations", side.truth, bins_),
        .fakes = nominal_.fakes};
    const Place& place = varied.response.place;
    if (varied.response.is_histogram != nominal_.response.is_histogram)
      throw InputError(what + " and the response are not both histograms, nor both plain numbers",
                       place, "give both in the same form");
    const auto [cells, bins] = layouts_of(varied.response);
    const auto [nominal_cells, nominal_bins] = layouts_of(nominal_.response);
    nominal_cells.require_same(cells.axes, what, place);
    nominal_bins.require_same(bins.axes, what, place);
    return detector_of(varied, cells_, bins_, what, notices_);
  }

  const InputOptions& options_;
  InputFiles files_;
  Notices& notices_;
  BinLayout cells_{.noun = "cell"};
  BinLayout bins_{.noun = "true bin"};
  SimulatedHistograms nominal_;  ///< Empty if the simulation comes as events.
  std::vector<RawHistogram> observed_;
};

}  // namespace

UnfoldingInputs read_unfolding_inputs(const InputOptions& options, const HeldInputs& held,
                                      const UnfoldingMethod& method, Notices& notices) {
  return InputReader(options, held, notices).read(method);
}

}  // namespace ordq
