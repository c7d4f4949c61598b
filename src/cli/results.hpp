#pragma once

#include "store/result.hpp"

namespace ordq::cli {

/// Those of all files, one after the other. It prints their warnings.
std::vector<Result> read_results(const Names& paths);

}  // namespace ordq::cli
