#pragma once

// Test estimates that another program has made: in the columns of `ordq export`, or in LeQua's
// format.

#include "workflow/study.hpp"

namespace ordq {

/// By the table's row and the repeat, as `TrialValues` of the test have them. A row has no repeats
/// if its file lacks the data set.
using Imports = std::map<std::string, std::vector<Matrix>>;

/// Throws InputError unless each file has a distribution for each of the study's test samples.
Imports read_imports(const Study& study);

}  // namespace ordq
