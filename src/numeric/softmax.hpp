#pragma once

#include "core/types.hpp"

namespace ordq {

/// Turns each row of linear outputs into probabilities.
void softmax_rows(Matrix& outputs);

}  // namespace ordq
