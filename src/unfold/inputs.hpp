#pragma once

#include "unfold/unfolder.hpp"

namespace ordq {

struct ObservedSample {
  std::string name{};
  Place place{};
  Measurement measurement{};
};

/// A systematic source: the detector one standard deviation away, or one up and one down.
struct VariedDetector {
  std::string name{};
  std::vector<Detector> sides{};
};

/// All that an unfolding has read. The detectors have the same reported bins and the same cells.
struct UnfoldingInputs {
  Detector detector{};
  std::vector<VariedDetector> variations{};
  std::vector<ObservedSample> samples{};
  std::vector<Theory> theories{};
  Names bins{};  ///< The reported ones.
  Names axes{};  ///< The titles of the true axes, which may be empty.
  Names files{};
};

/// What holds for the variations as for the nominal detector. An empty vector was not given.
struct SharedTerms {
  Vector efficiencies{};  ///< These two are by reported bin.
  Vector prior{};
  Histogram<Vector> background{};
  double background_error = 0;
  double fakes_error = 0;

  /// Throws InputError.
  void check(const UnfoldingMethod& method) const;
  void add_to(Detector& detector) const;
};

/// Throws InputError if the detectors cannot unfold.
void check_detectors(const UnfoldingInputs& inputs, const UnfoldingMethod& method,
                     Notices& notices);

/// Warns of the bins that have too few simulated events, and throws InputError for a variation that
/// measures fewer bins than the nominal detector.
void check_measured_bins(const UnfoldingInputs& inputs, const Unfolder& unfolder,
                         const std::vector<Unfolder::Variation>& variations, Notices& notices);

}  // namespace ordq
