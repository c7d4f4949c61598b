#pragma once

// Versions 1, 2 and 4 of the format hold one result, and 3 and 5 one for each data set of a job.

#include "store/result.hpp"

namespace ordq {

struct ResultFile {
  std::string name;  ///< The job's.
  std::vector<Result> results;
  Notices warnings;
  Record origin{};  ///< See `origin_of`. Files of earlier releases lack some or all of it.
};

/// Gives the position of the one data set to read, or nothing for all.
using DatasetChoice = std::function<std::optional<int>(const Names& datasets)>;

/// Throws InputError unless what is read follows its schema and agrees with itself.
ResultFile read_result_file(const std::string& path, const DatasetChoice& choose = {});

Result write_result(const std::string& path, Record record);
std::vector<Result> write_several_results(const std::string& path, const std::string& name,
                                          std::vector<Record> records, Record origin);

}  // namespace ordq
