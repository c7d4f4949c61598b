#pragma once

// Columns that say something of each row besides its features.

#include "table/table.hpp"

namespace ordq {

/// The survey weights of these rows. Throws InputError at one that is missing, negative or no
/// number.
Reals weights_in(const Table& table, const Column& column, const Items& rows);

/// The class of each row, or -1 where its cell is empty. Where the classes are ranges, a number
/// stands for the range that holds it. Throws InputError at a label that is no class.
Labels gold_labels_in(const Table& table, const Column& column, const Names& classes);

}  // namespace ordq
