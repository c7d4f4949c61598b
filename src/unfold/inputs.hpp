#pragma once

#include "data/count_matrix.hpp"
#include "unfold/detector.hpp"
#include "unfold/unfolding_method.hpp"

namespace ordq {

struct NamedDetector {
  std::string name;
  Detector detector;
};

/// What a front end has read from files or arrays. An empty vector was not given.
struct UnfoldingInputs {
  Detector detector{};
  std::vector<NamedDetector> variations{};
  CountMatrix observed{};   ///< A row for each sample.
  std::string row_title{};  ///< Of the response's first axis.
  Names bins{};             ///< This and `edges` are of the reported bins.
  Vector edges{};
  Vector cell_edges{};
  Vector efficiencies{};  ///< These four hold for the variations too.
  Vector prior{};
  Vector background{};
  double background_error = 0;
};

/// Checks that the inputs fit together, names any unnamed bins, and completes the detectors with
/// the rest. Throws InputError.
void check_and_complete(UnfoldingInputs& inputs, const UnfoldingMethod& method, Notices& notices);

}  // namespace ordq
