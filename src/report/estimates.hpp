#pragma once

#include <cstdio>

#include "store/result.hpp"

namespace ordq {

/// These two write winners' test estimates as CSV, a line for each sample and class.
void write_estimates_header(const Result& result, std::FILE* file);
void write_estimates(const Result& result, const std::vector<Contest>& contests, std::FILE* file);

/// The classes that a submission numbers 0, 1 and so on.
Items submission_order(const Result& result);

/// Writes one winner's test estimates in LeQua's format.
void write_submission(const Result& result, const Contest& contest, std::FILE* file);

}  // namespace ordq
