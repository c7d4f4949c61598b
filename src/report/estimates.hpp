#pragma once

#include <cstdio>

#include "store/result.hpp"

namespace ordq {

/// Writes these winners' test estimates as CSV, a line for each sample and class.
void write_estimates(const Result& result, const std::vector<Contest>& contests, std::FILE* file);

/// Writes one winner's test estimates in LeQua's format.
void write_submission(const Result& result, const Contest& contest, std::FILE* file);

}  // namespace ordq
