#pragma once

#include "core/types.hpp"

namespace ordq {

/// It changes no softmax, and keeps the exponentials from overflowing.
void subtract_row_maxima(Matrix& outputs);

/// Turns each row of linear outputs into probabilities.
void softmax_rows(Matrix& outputs);

}  // namespace ordq
