#pragma once

// How the events of true bins become counts in observed cells.

#include "core/random.hpp"
#include "core/sparse.hpp"
#include "quantify/spectrum/grid.hpp"

namespace ordq {

/// Sums of weights, and of their squares.
template <class Dense>
struct Histogram {
  Dense sums{};
  Dense squares{};
};

/// The sampling error of a response, each of whose columns is a histogram divided by its total.
struct ResponseNoise {
  Matrix fractions{};  ///< Cells x bins. All are empty if the response is exact.
  /// The sums of squared weights, by entry and by column, over the column's total squared.
  Matrix variances{};
  Vector total_variances{};
  Vector factors{};  ///< By bin, and without error: response = fractions x factor.

  /// Of each cell's expected count, given these true counts.
  [[nodiscard]] Vector cell_variances(const Vector& truth) const;
  /// The covariance of `gain` times the expected counts.
  [[nodiscard]] Matrix propagated(const Matrix& gain, const Vector& truth) const;
  /// A random error of the expected counts.
  [[nodiscard]] Vector draw(const Vector& truth, Rng& rng) const;
};

/// The response of the bins that are fitted, and of their slices.
struct Folding {
  BinGrid grid{};
  Items bins{};           ///< Of the grid, ascending. Other members count only these.
  Matrix response{};      ///< Cells x bins: the expected counts per true event of the simulation.
  SparseRows by_slice{};  ///< Cells x slices: the same for each slice.
  ResponseNoise noise{};
  /// By bin: the relative error of the difference that its slices make. Empty for none.
  Vector split_errors{};
  Vector simulated{};  ///< By slice: the simulation's spectrum, smoothed. Empty if it is unknown.
  /// Sets of bins whose counts may be off the smooth spectrum by a factor of about e.
  std::vector<Items> loose_bins{};
  /// By slice of the grid: what the smooth density is relative to. Empty for the slices' volumes.
  Vector measure{};
  Vector measure_variances{};  ///< By bin, relative to its square. Empty if it is exact.
  /// Bins of the grid that are fitted only to keep their events out of the others.
  Items unmeasured{};

  /// Each slice responds as its bin does.
  static Folding of_whole_bins(BinGrid grid, Items bins, Matrix response);

  [[nodiscard]] Index slices() const { return count_of(bins) * grid.slices_per_bin(); }
  /// Whether the result is to be reported for this bin of the grid.
  [[nodiscard]] bool measures(int bin) const;
  /// The number in the grid of one of these slices.
  [[nodiscard]] Index grid_slice(Index slice) const;
  /// The counts of bins, divided evenly among their slices.
  [[nodiscard]] Vector even_slices(const Vector& counts) const;
  /// Cells x bins: the counts to expect from each bin, given the true counts by slice.
  [[nodiscard]] Matrix contributions(const Vector& slices) const;
  /// Bins x slices, with a 1 for each slice of a bin.
  [[nodiscard]] SparseRows bin_sums() const;
  /// For each cell 1 if any bin reaches it, and otherwise 0.
  [[nodiscard]] Vector reached() const {
    return (response.rowwise().sum().array() > 0).cast<double>();
  }
};

/// The error of a folded spectrum that comes from the response. It keeps a reference to the
/// folding.
class ResponseError {
 public:
  /// For these true counts by slice.
  ResponseError(const Folding& folding, const Vector& slices);

  [[nodiscard]] Vector cell_variances() const;
  /// The covariance of `gain` times the expected counts.
  [[nodiscard]] Matrix propagated(const Matrix& gain) const;
  [[nodiscard]] Vector draw(Rng& rng) const;

 private:
  const ResponseNoise& noise_;
  Index cells_;
  /// By bin: the events of the simulation's shape that would be observed as often.
  Vector equivalent_counts_;
  Matrix split_shifts_;  ///< Cells x bins: one standard deviation of each bin's split error.
};

/// The expected counts that do not come from the true bins.
struct Background {
  Vector counts{};
  Vector variances{};  ///< With which those are known in each cell. It may be empty.
  Matrix errors{};     ///< Cells x sources: one standard deviation of each normalisation.
};

/// Expected counts are at least this, so that one can divide by them.
inline constexpr double kLeastExpected = 1e-100;

}  // namespace ordq
