#pragma once

// Labelled rows that are not independent: those of one group, and copies of one row.

#include "data/dataset.hpp"

namespace ordq {

/// The data's groups. Without any, if many rows are copies of others, a cluster for each distinct
/// row, which a note says. Otherwise empty.
Labels clusters_of(const Dataset& data, Notices& notices);

}  // namespace ordq
