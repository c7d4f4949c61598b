#pragma once

// Solvers that minimise a divergence between the mixture m = Mp and q, plus any penalty, over
// the simplex. Bins that no labelled item reaches do not depend on p, and are dropped.

#include "quantify/method.hpp"

namespace ordq {

/// -sum sqrt(q m)
Solver hellinger(const Params& params, const Response& response);

/// sum m / 2 - sqrt(q m), which differs where the columns of M have unequal sums.
Solver hellinger_of_any_mass(const Params& params, const Response& response);

/// sum m - q ln m: for one-hot rows, minus the mean log-likelihood of the items.
Solver poisson(const Params& params, const Response& response);

/// sum m ln(2m / (m + q)) + q ln(2q / (m + q))
Solver topsoe(const Params& params, const Response& response);

}  // namespace ordq
