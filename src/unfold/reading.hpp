#pragma once

#include "unfold/input_files.hpp"
#include "unfold/inputs.hpp"

namespace ordq {

/// The options that describe an unfolding's inputs. `InputFiles` finds what they name.
struct InputOptions {
  std::string events{};
  Names true_columns{};
  Names measured_columns{};
  std::string weight{};
  std::string events_where{};
  Names missing{};
  std::string response{};
  std::string truth{};
  std::string fakes{};
  std::string data{};
  std::string data_weight{};
  std::string data_where{};
  Names observed{};
  Names edges{};  ///< These two have an entry for each axis.
  Names measured_edges{};
  std::string efficiencies{};
  std::string prior{};
  std::string background{};
  std::string background_events{};
  double background_scale = 1;
  double background_error = 0;
  double fakes_error = 0.5;
  Names variations{};
  Names theories{};
  DataSpec reading{};
};

/// It checks all that it can before it reads a file of events. Throws InputError.
UnfoldingInputs read_unfolding_inputs(const InputOptions& options, const HeldInputs& held,
                                      const UnfoldingMethod& method, Notices& notices);

}  // namespace ordq
