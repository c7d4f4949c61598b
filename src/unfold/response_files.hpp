#pragma once

// A response and its counts as matrices in CSV. Each function throws InputError with file and line.
// Where two files both name the cells or the bins, the names must agree, and they set the order.

#include "data/count_matrix.hpp"

namespace ordq {

/// A row for each measured cell, and a column for each true bin.
CountMatrix read_response(const std::string& path, const CsvOptions& csv, Notices& notices);

/// Another response, in the order of the nominal one.
Matrix read_varied_response(const std::string& path, const CountMatrix& nominal,
                            const CsvOptions& csv, Notices& notices);

/// A row for each sample, in the order of `names`. A file with a single column is one sample.
CountMatrix read_counts(const std::string& path, const Names& names, const CsvOptions& csv);

/// A flag's numbers, with commas between them or as such a file of one sample. Empty without any.
Vector read_list(const std::string& flag, const std::string& given, const Names& names,
                 const CsvOptions& csv);

}  // namespace ordq
