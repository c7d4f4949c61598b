// Saerens, Latinne and Decaestecker (2002), and its smoothed form by Bunse et al. (2022).

#include <limits>

#include "quantify/committees.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/representations/scaling.hpp"
#include "quantify/solvers/likelihood.hpp"

namespace ordq::methods {
namespace {

/// QuaPy's rule. It ends well short of the fixed point, so it is part of the method.
double mean_change(int step, const Vector& before, const Vector& after) {
  constexpr int kLeastSteps = 12;
  if (step < kLeastSteps) return std::numeric_limits<double>::infinity();
  return (after - before).cwiseAbs().mean();
}

Solver reweigh_posteriors(const Params& params, const Response& response) {
  return [em = ExpectationMaximisation(params, response.training_shares, mean_change)](
             Sample& sample) { return em.solve(sample.support()); };
}

ParamTable stopping() {
  return stopping_params(1e-4, "stop once the mean change of the prevalences is below this");
}

Method recalibrated(std::string label, const std::string& scaling_name, Scaling scaling) {
  return with_committees(
      {.name = casefold(label),
       .label = std::move(label),
       .help = "SLD after " + scaling_name,
       .params = stopping() + cross_fitting_params(),
       .model = cross_validated,
       .representation = [=](const Params&) { return scaled_posteriors(scaling); },
       .solver = reweigh_posteriors,
       .revisits_rows = true,
       .trusts_scores = true,
       .trusts_priors = !scaling.biases,
       .cost = 1e-4});
}

}  // namespace

Method sld() {
  return with_committees({.name = "sld",
                          .label = "SLD",
                          .help = "expectation maximisation of the class priors",
                          .aliases = {"em", "emq"},
                          .params = stopping(),
                          .model = fit_only,
                          .representation = posteriors,
                          .solver = reweigh_posteriors,
                          .revisits_rows = true,
                          .trusts_scores = true,
                          .trusts_priors = true,
                          .cost = 1e-4});
}

Method sld_ts() { return recalibrated("SLD-TS", "temperature scaling", {}); }

Method sld_bcts() {
  return recalibrated("SLD-BCTS", "bias-corrected temperature scaling", {.biases = true});
}

Method sld_nbvs() {
  return recalibrated("SLD-NBVS", "vector scaling without biases", {.slope_per_class = true});
}

Method sld_vs() {
  return recalibrated("SLD-VS", "vector scaling", {.slope_per_class = true, .biases = true});
}

Method o_sld() {
  return {.name = "o-sld",
          .label = "o-SLD",
          .help = "SLD that smooths the shares between its steps",
          .ordinal = true,
          .params = smoothing_params() + stopping(),
          .model = fit_only,
          .representation = posteriors,
          .solver = reweigh_posteriors,
          .revisits_rows = true,
          .trusts_scores = true,
          .trusts_priors = true,
          .cost = 1e-4};
}

}  // namespace ordq::methods
