// Mixtures of kernel densities of the posteriors (Moreo, González and del Coz, 2025).

#include "numeric/newton.hpp"
#include "numeric/simplex.hpp"
#include "quantify/committees.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/representations/densities.hpp"
#include "quantify/solvers/divergences.hpp"
#include "quantify/solvers/mixture_likelihood.hpp"
#include "quantify/solvers/penalty.hpp"

namespace ordq::methods {
namespace {

// The divergence ln(p'Mp) / 2 - ln(p.q) depends on p's direction alone, and the best direction is
// that of the x >= 0 that minimises x'Mx / 2 - x.q.
Solver least_cauchy_schwarz(const Params& /*params*/, const Response& response) {
  Matrix overlaps = response.matrix + response.matrix.transpose();
  overlaps /= overlaps.maxCoeff();
  overlaps.diagonal().array() += 1e-10;  // A ridge keeps steps out of flat directions.
  return [overlaps, uniform = uniform_shares(response.classes())](Sample& sample) {
    const Vector gradient = overlaps * uniform - clip(sample.mean());
    return clipped(uniform + quadratic_step(overlaps, gradient, Domain::kOrthant, uniform));
  };
}

ParamTable kdey_params() { return ParamTable{bandwidth_param()} + cross_fitting_params(); }

}  // namespace

Method kdey_ml() {
  return with_committees(
      {.name = "kdey-ml",
       .label = "KDEy-ML",
       .help = "maximum-likelihood mixture of kernel densities of the posteriors",
       .aliases = {"kdey", "kdeyml"},
       .params = kdey_params(),
       .model = cross_validated,
       .representation = class_densities,
       .solver = likeliest_mixture,
       .revisits_rows = true,
       .cost = 2e-4});
}

Method kdey_hd() {
  return {.name = "kdey-hd",
          .label = "KDEy-HD",
          .help = "least Hellinger distance between kernel densities, by Monte Carlo",
          .aliases = {"kdeyhd"},
          .params = ParamTable{draws_param()} + kdey_params(),
          .model = cross_validated,
          .representation = kernel_at_draws,
          .solver = hellinger_of_any_mass,
          .cost = 3e-2};
}

Method kdey_cs() {
  return with_committees({.name = "kdey-cs",
                          .label = "KDEy-CS",
                          .help = "least Cauchy-Schwarz divergence between kernel densities",
                          .aliases = {"kdeycs"},
                          .params = kdey_params(),
                          .model = cross_validated,
                          .representation = density_overlaps,
                          .solver = least_cauchy_schwarz,
                          .cost = 2e-5});
}

Method o_kdey() {
  return {.name = "o-kdey",
          .label = "o-KDEy",
          .help = "KDEy-ML with a penalty that favours smooth shares",
          .ordinal = true,
          .params = tikhonov_params() + kdey_params(),
          .model = cross_validated,
          .representation = class_densities,
          .solver = likeliest_mixture,
          .revisits_rows = true,
          .cost = 2e-4};
}

}  // namespace ordq::methods
