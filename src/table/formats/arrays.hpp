#pragma once

// What the binary formats share: arrays as columns.

#include "table/formats/reader.hpp"

namespace ordq {

/// Column `column` of a matrix, or a vector itself. NaN is a missing value. Messages count the rows
/// from `first_row`.
Column column_of_array(std::string name, const Array& array, std::int64_t column, CellUse use,
                       const std::string& file, std::int64_t first_row = 0);

/// A table of `rows` rows without columns yet, whose places are row numbers.
/// Throws InputError if there are none, or too many.
Table table_of_arrays(const std::string& file, std::int64_t rows);

/// "1", "2" and so on.
Names column_numbers(std::int64_t count);

}  // namespace ordq
