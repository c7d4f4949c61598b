#pragma once

// What `ordq unfold` and `ordq.unfold` both call.

#include "core/option.hpp"
#include "unfold/events.hpp"
#include "unfold/inputs.hpp"
#include "unfold/unfolder.hpp"

namespace ordq::api {

/// Python has arrays in place of the files and lists.
struct UnfoldOptions {
  std::string events{};
  EventColumns columns{};
  std::string data{};
  std::string events_where{};
  std::string data_where{};
  std::string response{};
  std::string observed{};
  std::string edges{};
  std::string measured_edges{};
  std::string efficiencies{};
  std::string background{};
  std::string prior{};
  Names variations{};
  double background_error = 0;
  std::string method = "smooth";
  Names params{};
  bool counts = false;
  bool density = false;
  bool interval = true;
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
  /// It is called once the options have passed their checks, since it may take long.
  std::function<UnfoldingInputs(Notices& notices)> read_inputs;
  bool keeps_covariance = false;  ///< Even if no option needs it.
  int threads = 1;
  Monitor monitor{};
};

/// Throws InputError.
Unfolding unfold(const UnfoldOptions& options, const UnfoldingWork& work);

}  // namespace ordq::api
