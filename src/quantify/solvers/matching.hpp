#pragma once

// Solvers that make M p close to q, the sample's mean row.

#include "quantify/method.hpp"

namespace ordq {

/// For a one-hot response with more cells than classes: `solver` on the sample without its items in
/// cells that no labelled item reaches. With no more cells than classes it is `solver` itself.
Solver on_reached_cells(Solver solver, const Response& response);

/// q itself.
Solver plain_mean(const Params& params, const Response& response);

/// pinv(M) q, with each entry kept within [0, 1] before normalising, as in QuaPy.
Solver inversion(const Params& params, const Response& response);

/// clip(p), where p minimises |q - Mp|^2 + tau |Rp|^2 over all real vectors.
Solver tikhonov(const Params& params, const Response& response);

/// Minimises |q - Mp|^2, plus any penalty, over the simplex.
Solver least_squares(const Params& params, const Response& response);

/// The same for 2 p.q - p.Mp, the energy distance where the rows are mean distances.
Solver least_energy(const Params& params, const Response& response);

}  // namespace ordq
