#pragma once

#include "core/error.hpp"
#include "quantify/spectrum/folding.hpp"

namespace ordq {

/// Sums of weights, and of their squares.
template <class Dense>
struct Histogram {
  Dense sums{};
  Dense squares{};
};

/// The simulated events that lie in one equal part of each true bin.
struct BinSlice {
  Histogram<Matrix> observed{};
  Histogram<Vector> lost{};
};

/// A detector, as physicists describe it.
struct Detector {
  /// A row per observed cell, and a column per true bin. Without squares it is exact.
  Histogram<Matrix> response{};
  Vector efficiencies{};  ///< By bin: the chance to be observed at all.
  /// By bin: the squared weights of the lost events. Empty if the efficiencies are exact.
  Vector lost_squares{};
  Vector background{};          ///< By cell: the counts to expect from other causes.
  double background_error = 0;  ///< The relative error of its size.
  /// By cell: the events without a true one, as shares of all that is observed beyond the
  /// background. It may be empty.
  Histogram<Vector> fakes{};
  Vector prior{};  ///< By bin: where IBU starts. Empty for equal shares of what is observed.
  Vector edges{};  ///< Of the true bins. Empty if they are unknown, and then count as equal.
  /// At each end, the bins that stand for underflow or overflow. They are fitted and not reported.
  Index margin = 0;
  std::vector<BinSlice>
      slices{};  ///< From the low end of each bin to its high one, if they are known.

  [[nodiscard]] Index bins() const { return response.sums.cols(); }
  [[nodiscard]] Index reported_bins() const { return bins() - 2 * margin; }
  [[nodiscard]] bool is_simulated() const { return lost_squares.size() > 0; }
  /// Those of which the response has an observed event.
  [[nodiscard]] Items visible_bins() const;
  /// Of the visible bins.
  [[nodiscard]] Folding folding() const;
  /// The background and the fakes within these counts.
  [[nodiscard]] Vector other_causes(const Vector& observed) const;
  /// The same with their error.
  [[nodiscard]] Background background_of(const Vector& observed) const;
};

/// What a simulation says of a detector.
struct Simulation {
  Histogram<Matrix> observed{};  ///< Cells x bins.
  Histogram<Vector> lost{};      ///< By bin.
  Histogram<Vector> fakes{};     ///< By cell.
  /// Cells x 2: observed events from below and from above all bins. They count as a fixed multiple
  /// of the nearest visible bin.
  Histogram<Matrix> strays{};

  static Simulation of_size(Index cells, Index bins);
};

/// A negative sum of weights becomes 0, with a warning. IBU's prior is the simulated spectrum.
Detector detector_of(Simulation simulation, const std::string& source, Notices& notices);

/// A response of whole numbers counts events. Any other has an unknown error, and counts as exact.
Detector detector_of(const Matrix& response);

/// Throws InputError at `source` if there are too few bins, or too many bins or cells.
void require_size_limits(Index cells, Index bins, const Place& source);

}  // namespace ordq
