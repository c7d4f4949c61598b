#pragma once

// A split that the data bring with them. Both throw InputError at a cell that they cannot read.

#include "data/source.hpp"

namespace ordq {

/// For each row 0, 1 or 2: to train, validate or test. Empty if the data leave that to ordq.
Labels pools_of(const SourceTable& source, const Places& places);

/// For each row 1 if it is held out, and otherwise 0. Empty if the data leave that to ordq.
Labels held_out_of(const SourceTable& source);

}  // namespace ordq
