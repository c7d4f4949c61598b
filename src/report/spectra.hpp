#pragma once

// What `unfold` prints and writes.

#include <cstdio>

#include "core/message.hpp"
#include "unfold/spectrum.hpp"

namespace ordq {

struct SpectrumTable {
  const std::vector<Spectrum>& spectra;
  const Names& bins;
  Vector edges;  ///< Empty if they are unknown.
  SpectrumUnit unit;
};

/// In one of the `share_formats`. Only JSON has a place for the `notices`.
void write_spectra(const std::string& format, const SpectrumTable& table, const Notices& notices,
                   std::FILE* file);

/// In the columns `sample,part,row,column,covariance`.
std::string covariances_as_csv(const SpectrumTable& table);

}  // namespace ordq
