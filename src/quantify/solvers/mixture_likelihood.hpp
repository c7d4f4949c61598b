#pragma once

#include "quantify/method.hpp"

namespace ordq {

/// Minimises -mean ln(row . p), plus any penalty, over the simplex. The rows are the items'
/// positive likelihoods, so it revisits them.
Solver likeliest_mixture(const Params& params, const Response& response);

}  // namespace ordq
