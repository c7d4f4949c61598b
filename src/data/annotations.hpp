#pragma once

// Columns that say something of each row besides its features. All throw InputError at a bad cell.

#include "data/label_scale.hpp"
#include "data/source.hpp"
#include "table/known_values.hpp"

namespace ordq {

/// The survey weights of these rows. Throws InputError at one that is missing, negative or no
/// number.
Reals weights_in(const Table& table, const Column& column, const Items& rows);

/// The class of each row, or -1 where its cell is empty. Where the classes are ranges, a number
/// stands for the range that holds it. Throws InputError at a label that is no class.
Labels gold_labels_in(const Table& table, const Column& column, const KnownValues& classes,
                      const LabelScale& scale = {});

/// The number in each gold cell, or NaN; empty unless the classes are ranges. Throws InputError at
/// one that seems to stand for a missing value, such as -999.
Reals gold_values_in(const Table& table, const Column& column, const Names& classes,
                     const LabelScale& scale);

/// 1 / the probability of each row whose `gold` is not negative, and 0 for the others.
Reals gold_weights_in(const Table& table, const Column& column, const Labels& gold);

/// Strata or clusters: the number that `number_of` gives to each cell's name, in any letter case.
Partition units_in(const Table& table, const Column& column, const char* unit,
                   const std::function<int(const std::string& name, int row)>& number_of);

/// 1 for each of these rows that is in the target domain, and 0 for those in the source.
Partition domains_in(const Table& table, const Column& column, const Items& rows,
                     const DataSpec& spec, const Places& places);

/// For each row 0, 1 or 2: to train, validate or test. Empty if the data leave that to ordq.
Labels pools_of(const SourceTable& source, const Places& places);

/// For each row 1 if it is held out, and otherwise 0. Empty if the data leave that to ordq.
Labels held_out_of(const SourceTable& source);

}  // namespace ordq
