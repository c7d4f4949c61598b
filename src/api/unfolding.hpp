#pragma once

// What `ordq unfold` and `ordq.unfold` both call.

#include "core/option.hpp"
#include "unfold/reading.hpp"

namespace ordq::api {

struct UnfoldOptions : InputOptions {
  std::string method{};
  Names params{};
  Names constants{};
  bool counts = false;
  bool density = false;
  bool interval = true;
  double level = kUsualLevel;
  std::string covariance{};
  std::string plot{};
  int toys = 0;

  [[nodiscard]] SpectrumUnit unit() const;
};

OptionTable unfold_options(UnfoldOptions& options);

struct Unfolding {
  UnfoldingInputs inputs{};
  std::vector<Spectrum> spectra{};  ///< One for each sample.
  Notices notices{};
};

struct UnfoldingWork {
  HeldInputs held{};
  bool keeps_covariance = false;  ///< Even if no option needs it.
  int threads = 1;
  Monitor monitor{};
};

/// Throws InputError.
Unfolding unfold(UnfoldOptions options, const UnfoldingWork& work);

}  // namespace ordq::api
