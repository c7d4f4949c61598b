#pragma once

// Duplicates, or twins, are rows with the same features and text. Their labels may differ.

#include "data/dataset.hpp"

namespace ordq {

/// For each row, the number of its distinct row. Those are numbered as they first appear.
Partition number_distinct_rows(const Rows& rows);

/// Sets `data.info.twins` if any rows are twins. Unless the rows have groups, twins then take the
/// given pool and hold-out of one of them.
void group_duplicates(Dataset& data, const Key& seed, Notices& notices);

/// The number of rows that have a twin with the same label in another pool.
int rows_in_several_pools(const Dataset& data, const std::vector<Items>& pools);

}  // namespace ordq
