#pragma once

// Solvers that minimise a divergence between the mixture m = Mp and q, over the simplex.
// Bins that no labelled item reaches do not depend on p, and are dropped.

#include "quantify/method.hpp"

namespace ordq {

/// -sum sqrt(q m)
Solver hellinger(const Params& params, const Response& response);

/// sum m ln(2m / (m + q)) + q ln(2q / (m + q))
Solver topsoe(const Params& params, const Response& response);

}  // namespace ordq
