#pragma once

#include <cstdio>

#include "infer/findings.hpp"

namespace ordq {

/// For a terminal: a small table with bars for each sample, or a table for each difference.
void write_as_text(const Findings& findings, std::FILE* file);

}  // namespace ordq
