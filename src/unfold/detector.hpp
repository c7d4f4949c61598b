#pragma once

// A true value falls in a *bin*, and a measured one in a *cell*.

#include "core/error.hpp"
#include "quantify/spectrum/folding.hpp"

namespace ordq {

inline constexpr const char* kResponseLayout =
    "the response needs a row for each measured cell and a column for each true bin, so check "
    "that it is not transposed";

/// Sums of weights, and of their squares.
template <class Dense>
struct Histogram {
  Dense sums{};
  Dense squares{};
};

/// The simulated events in one of several equal parts of each true bin.
struct SubBin {
  Histogram<Matrix> observed{};
  Histogram<Vector> lost{};
};

/// The forward model: migrations, efficiencies and backgrounds.
struct Detector {
  Histogram<Matrix> response{};  ///< Cells x bins. Without squares, it has no statistical error.
  Vector efficiencies{};         ///< By bin: the probability that an event is observed.
  /// By bin: the squared weights of the lost events. Empty if the efficiencies are exact.
  Vector lost_squares{};
  Vector background{};          ///< By cell: the expected counts.
  double background_error = 0;  ///< The relative error of its normalisation.
  /// By cell: the events without a true value, as fractions of all observed events beyond the
  /// background. It may be empty.
  Histogram<Vector> fakes{};
  Vector prior{};  ///< By bin: where IBU starts. Empty for a flat spectrum of observed events.
  Vector edges{};  ///< Of the bins. Empty if they are unknown; the bins are then equally wide.
  /// The bins for underflow and for overflow, at each end. They are fitted but not reported.
  Index flow_bins = 0;
  std::vector<SubBin> sub_bins{};  ///< In ascending order. Only a file of events gives them.

  [[nodiscard]] Index cells() const { return response.sums.rows(); }
  [[nodiscard]] Index bins() const { return response.sums.cols(); }
  [[nodiscard]] Index reported_bins() const { return bins() - 2 * flow_bins; }
  [[nodiscard]] bool is_simulated() const { return lost_squares.size() > 0; }
  /// The bins whose column of the response is not empty. The data say nothing of the others.
  [[nodiscard]] Items visible_bins() const;
  /// Of the visible bins.
  [[nodiscard]] Folding folding() const;
  /// The background plus the fakes that are expected among these counts.
  [[nodiscard]] Background total_background(const Vector& observed) const;
};

/// The histograms of a Monte Carlo sample.
struct Simulation {
  Histogram<Matrix> observed{};  ///< Cells x bins.
  Histogram<Vector> lost{};      ///< By bin.
  Histogram<Vector> fakes{};     ///< By cell.
  /// Cells x 2: observed events from below and from above even the flow bins. They count as a fixed
  /// multiple of the nearest visible bin.
  Histogram<Matrix> far_flow{};

  static Simulation of_size(Index cells, Index bins);
};

/// A negative sum of weights becomes 0, with a warning. IBU's prior is the simulated spectrum.
Detector detector_of(Simulation simulation, const std::string& source, Notices& notices);

/// A response of whole numbers counts events. Any other has an unknown error, and counts as exact.
Detector detector_of(const Matrix& response);

/// A bin's response depends on the slope of the spectrum within it. So if the detector has
/// sub-bins, this reweights them to the slopes of a first estimate from the observed counts.
void reweight_within_bins(Detector& detector, const Vector& observed);

/// Throws InputError at `source` if there are too few bins, or too many bins or cells.
void require_size_limits(Index cells, Index bins, const Place& source);

}  // namespace ordq
