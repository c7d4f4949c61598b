#pragma once

// What `ordq unfold` and `ordq.unfold` share.

#include "core/status.hpp"
#include "data/count_matrix.hpp"
#include "unfold/unfolder.hpp"

namespace ordq {

struct NamedDetector {
  std::string name;
  Detector detector;
};

struct UnfoldingInputs {
  Detector detector{};
  std::vector<NamedDetector> variations{};
  Names bins{};            ///< The reported ones.
  CountMatrix observed{};  ///< A row for each sample.
  Vector cell_edges{};     ///< Empty if they are unknown.

  /// Of the reported bins; empty if they are unknown.
  [[nodiscard]] Vector edges() const;
};

/// What the user adds to a response. It holds for the variations too. Empty vectors change nothing.
struct DetectorSettings {
  Vector edges{};
  Vector efficiencies{};
  Vector background{};
  double background_error = 0;
  Vector prior{};
};
void apply_settings(const DetectorSettings& settings, UnfoldingInputs& inputs);

struct UnfoldingRequest {
  Procedure procedure{};
  SpectrumWishes wishes{};
  SpectrumUnit unit = SpectrumUnit::kShares;  ///< Of the toys.
  int toys = 0;
  int threads = 1;
  Monitor monitor{};
};

/// Throws InputError for a sample without counts, and for a detector or a variation without events.
std::vector<Spectrum> unfold_samples(const UnfoldingInputs& inputs, const UnfoldingRequest& request,
                                     Notices& notices);

}  // namespace ordq
