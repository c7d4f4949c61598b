#pragma once

#include "data/dataset.hpp"

namespace ordq {

/// Decides what each feature column is, and returns those that are used.
std::vector<Feature> type_features(SourceTable& source, const DataSpec& spec, const Places& places,
                                   Notices& notices);

}  // namespace ordq
