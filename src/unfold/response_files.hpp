// A response and its counts as matrices in CSV. Each function throws InputError with file and line.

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
void require_usable(const CountMatrix& response);

/// Columns of probabilities that sum to less than 1 may be meant to include the efficiencies.
void note_lost_efficiencies(const CountMatrix& response, Notices& notices);

/// Another response on the same bins and cells, in the order of the nominal one.
Matrix read_varied_response(const std::string& path, const CountMatrix& nominal,
                            const CsvOptions& csv);

/// A flag's `size` numbers, given with commas between them or as a file, in the order of `names`.
Vector read_vector(const std::string& flag, const std::string& given, const Names& names,
                   Index size, const CsvOptions& csv, Notices& notices);

}  // namespace ordq
