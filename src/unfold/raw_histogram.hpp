#pragma once

// Turns matrices, arrays and the histograms of ROOT and hist into the inputs of an unfolding. Each
// function throws InputError.

#include "core/record.hpp"
#include "unfold/detector.hpp"
#include "unfold/edges.hpp"

namespace ordq {

/// The numbers of one input. The last axis varies fastest.
struct RawHistogram {
  std::string name{};  ///< As a sample.
  Place place{};
  std::vector<BinnedAxis> axes{};
  std::string row_title{};  ///< All that labels its first axis.
  /// If so, `entries` has an underflow and an overflow bin on each axis. Otherwise it is a plain
  /// array.
  bool is_histogram = false;
  bool keeps_flow = false;      ///< False if some of those bins are only padding.
  Histogram<Vector> entries{};  ///< The squares are empty if they are unknown.
};

/// From what `raw_histogram` in python/ordq/_histograms.py returns.
RawHistogram raw_histogram_in(const Record& record, const std::string& name);

/// The measured cells and the true bins of a response, which has the axes of the cells first.
std::pair<BinLayout, BinLayout> layouts_of(const RawHistogram& response);

/// A simulation that comes as histograms.
struct SimulatedHistograms {
  RawHistogram response{};
  std::optional<RawHistogram> truth{};  ///< All simulated events by bin, the lost ones too.
  std::optional<RawHistogram> fakes{};
};

/// `what` names the response in messages. Events in the flow bins of its measured axes are lost.
Detector detector_of(const SimulatedHistograms& given, const BinLayout& cells,
                     const BinLayout& bins, const std::string& what, Notices& notices);

/// Counts that are Poisson variables, unless a histogram has other variances.
Measurement measurement_of(const RawHistogram& observed, const BinLayout& cells, Notices& notices);

/// Expected values that are exact, unless a histogram has variances. Only then may one be negative.
Histogram<Vector> expectation_of(const RawHistogram& given, const BinLayout& layout,
                                 const std::string& what);

}  // namespace ordq
