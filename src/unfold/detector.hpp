#pragma once

#include <unordered_map>

#include "core/error.hpp"
#include "quantify/spectrum/folding.hpp"

namespace ordq {

inline constexpr const char* kResponseLayout =
    "the response needs a row for each measured cell and a column for each true bin, so check "
    "that it is not transposed";

/// What was observed of one sample.
struct Measurement {
  Histogram<Vector> counts{};  ///< By cell. The squares of plain counts are the counts.
  /// Axes x 2: the events that were measured below and above each axis's cells. Empty if unknown.
  Matrix outside{};
};

/// Where in their true bins the simulated events lie. Only a list of events tells that.
struct SlicedEvents {
  Vector generated{};  ///< By slice of the grid, the lost events included.
  /// By cell x bins + bin, where there are any: the observed events in each of the bin's slices.
  std::unordered_map<Index, Vector> observed{};
};

/// The forward model: migrations, efficiencies and backgrounds.
struct Detector {
  BinGrid grid{};
  std::vector<Vector> cell_edges{};  ///< Of each measured axis. Empty if they are unknown.
  Histogram<Matrix> response{};  ///< Cells x bins. Without squares, it has no statistical error.
  Vector efficiencies{};         ///< By bin: the probability that an event is observed.
  Vector generated{};            ///< By bin: all simulated events. Empty for a plain matrix.
  /// By bin: an exact further efficiency, which multiplies a simulation's own. Empty for none.
  Vector acceptances{};
  /// By bin: the squared weights of the lost events. Empty if the efficiencies are exact.
  Vector lost_squares{};
  SlicedEvents sliced{};
  Matrix outside{};  ///< As in `Measurement`, of the simulation.
  /// By cell: the expected counts, and the variances with which they are known, which may be 0.
  Histogram<Vector> background{};
  double background_error = 0;  ///< The relative error of its normalisation.
  /// By cell: the events without a true value, as fractions of all observed events beyond the
  /// background. It may be empty.
  Histogram<Vector> fakes{};
  double fakes_error = 0;  ///< The relative error of their normalisation.
  Vector prior{};  ///< By bin: where IBU starts. Empty for a flat spectrum of observed events.
  /// By bin: the part of `prior` that comes from beyond the flow bins. It may be empty.
  Vector far_events{};

  [[nodiscard]] Index cells() const { return response.sums.rows(); }
  [[nodiscard]] Index bins() const { return response.sums.cols(); }
  [[nodiscard]] bool is_simulated() const { return lost_squares.size() > 0; }
  [[nodiscard]] bool has_listed_events() const { return !sliced.observed.empty(); }
  [[nodiscard]] double acceptance(Index bin) const {
    return acceptances.size() > 0 ? acceptances[bin] : 1;
  }
  /// The bins whose column of the response is not empty. The data say nothing of the others.
  [[nodiscard]] Items visible_bins() const;
  /// By bin: the efficiency times any acceptance.
  [[nodiscard]] Vector chances_of_observation() const;
  /// Of the visible bins, each with the simulation's shape.
  [[nodiscard]] Folding whole_bins() const;
  [[nodiscard]] Vector expected_fakes(const Vector& observed) const;
  /// The background plus the fakes that are expected among these counts.
  [[nodiscard]] Background total_background(const Vector& observed) const;
};

/// The histograms of a Monte Carlo sample.
struct Simulation {
  BinGrid grid{};
  std::vector<Vector> cell_edges{};
  Histogram<Matrix> observed{};  ///< Cells x bins. The outermost flow bins hold all beyond them.
  Histogram<Vector> lost{};      ///< By bin. Those of the flow bins may be left out.
  Histogram<Vector> fakes{};     ///< By cell.
  SlicedEvents sliced{};
  Matrix outside{};

  /// With histograms of zeros; `sliced` and `outside` stay empty.
  static Simulation on(BinGrid grid, Index cells);
};

/// A negative sum of weights becomes 0, with a warning. IBU's prior is the simulated spectrum.
Detector detector_of(Simulation simulation, const std::string& source, Notices& notices);

/// A response of whole numbers counts events. Any other has an unknown error, and counts as exact.
/// Its bins are numbered.
Detector detector_of(const Matrix& response);

/// Throws InputError at `source` if there are too few reported bins, or too many bins or cells.
void require_size_limits(Index cells, Index bins, const Place& source);

}  // namespace ordq
