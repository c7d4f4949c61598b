#pragma once

// What `unfold` prints and writes.

#include <cstdio>

#include "unfold/inputs.hpp"

namespace ordq {

/// What every format says of a spectrum that `omits_bias`.
inline constexpr const char* kStatisticalOnly =
    "statistical errors, which leave out the bias of smoothing";

struct SpectrumTable {
  const UnfoldingInputs& inputs;
  std::span<const Spectrum> spectra;
  SpectrumUnit unit;
  double level;

  [[nodiscard]] const BinGrid& grid() const { return inputs.detector.grid; }
  /// The lower and the upper edge of each reported bin along one axis.
  [[nodiscard]] Interval bin_edges(int axis) const;
};

/// In one of the `share_formats`, or in `hepdata`. Only JSON has a place for the `notices`.
void write_spectra(const std::string& format, const SpectrumTable& table, const Notices& notices,
                   std::FILE* file);

/// What the text says in words and this format has no place for, such as the tests of theories.
Notices notes_beside(const std::string& format, const SpectrumTable& table);

/// In the columns `sample,part,row,column,covariance`.
std::string covariances_as_csv(const SpectrumTable& table);

}  // namespace ordq
