#pragma once

#include "report/spectra.hpp"

namespace ordq {

/// A data table of HEPData in YAML, with a dependent variable for each spectrum. Its errors are one
/// standard deviation of each source, so the spectra must have their covariances.
std::string hepdata_table(const SpectrumTable& table);

}  // namespace ordq
