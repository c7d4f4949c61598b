#pragma once

#include "core/key.hpp"
#include "table/table.hpp"

namespace ordq {

/// Rows of Friedman's (1991) formula, with X1..X10 uniform on [0, 1) and standard normal noise:
///   Y = 10 sin(pi X1 X2) + 20 (X3 - 1/2)^2 + 10 X4 + 5 X5 + noise
Table friedman_table(int rows, const Key& seed);

}  // namespace ordq
