#pragma once

// A job's data sets: those of its `[datasets.NAME]` tables, and the files that a pattern matches.

#include "workflow/job/tree.hpp"

namespace ordq {

inline constexpr int kMostDatasets = 1000;

struct DatasetTable {
  std::string name;
  JobNode data;  ///< The `[data]` table, with the data set's own keys in place.
};

/// Empty if the job has a single data set in `[data]`. `folder` is that of the job file.
/// Throws InputError.
std::vector<DatasetTable> datasets_in(const JobNode& job, const std::string& folder);

}  // namespace ordq
