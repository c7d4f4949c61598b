#pragma once

// Solvers that make M p close to q, the sample's mean row.

#include "quantify/method.hpp"

namespace ordq {

/// q itself.
Solver plain_mean(const Params& params, const Response& response);

/// pinv(M) q, with each entry kept within [0, 1] before normalising, as in QuaPy.
Solver inversion(const Params& params, const Response& response);

/// `tau` and `regularizer`.
ParamTable tikhonov_params();
/// clip(p), where p minimises |q - Mp|^2 + tau |Rp|^2 over all real vectors.
Solver tikhonov(const Params& params, const Response& response);

}  // namespace ordq
