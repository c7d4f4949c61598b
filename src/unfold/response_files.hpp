#pragma once

// A response and its counts as matrices in CSV. Each function throws InputError with file and line.
// Where two files both name the cells or the bins, the names must agree, and they set the order.

#include "data/count_matrix.hpp"
#include "unfold/edges.hpp"

namespace ordq {

/// A row for each measured cell, and a column for each true bin, in the order of any given names.
CountMatrix read_response(const std::string& path, const Names& cells, const Names& bins,
                          const CsvOptions& csv, Notices& notices);

/// A row for each sample, in the order of `names`. A file with a single column is one sample.
CountMatrix read_counts(const std::string& path, const Names& names, const CsvOptions& csv);

/// The counts of a table that `unfold` wrote, or of one whose rows hold a bin's lower and upper
/// edge on each axis and then its count. Those edges must be the layout's. Nothing for any other
/// file.
std::optional<Vector> read_table_of_bins(const std::string& path, const BinLayout& bins,
                                         const CsvOptions& csv);

}  // namespace ordq
