#pragma once

#include <cstdio>

#include "store/result.hpp"

namespace ordq {

/// Writes each winner's test estimates as CSV, a line for each sample and class.
void write_estimates(const Result& result, std::FILE* file);

}  // namespace ordq
