// The inputs of an unfolding. Each function throws InputError with file and line.

#pragma once

#include "data/count_matrix.hpp"

namespace ordq {

/// The response and the observed counts, with the same cells in the same order.
struct Spectra {
  CountMatrix response;
  CountMatrix observed;
};

Spectra read_spectra(const std::string& response_path, const std::string& observed_path,
                     const CsvOptions& csv, Notices& notices);

/// Refuses a response with too many classes, with an empty one, or with labels or totals for
/// counts.
void require_usable(const CountMatrix& response, const Names& classes, Notices& notices);

/// A flag's `size` numbers, given with commas between them or as a file, in the order of `names`.
Vector read_vector(const std::string& flag, const std::string& given, const Names& names,
                   Index size, const CsvOptions& csv, Notices& notices);

}  // namespace ordq
