// Matching by energy distance: on features (Kawakubo et al., 2016), or posteriors (del Coz, 2022).

#include "quantify/committees.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/representations/mean_distances.hpp"
#include "quantify/solvers/matching.hpp"
#include "quantify/solvers/penalty.hpp"

namespace ordq::methods {

Method edy() {
  return with_committees({.name = "edy",
                          .label = "EDy",
                          .help = "least energy distance between the posteriors",
                          .params = ParamTable{posterior_distance_param()} + cross_fitting_params(),
                          .model = cross_validated,
                          .representation = posterior_distances,
                          .solver = least_energy,
                          .cost = 2e-5});
}

Method o_edy() {
  return {
      .name = "o-edy",
      .label = "o-EDy",
      .help = "EDy with a penalty that favours smooth shares",
      .ordinal = true,
      .params = tikhonov_params() + ParamTable{posterior_distance_param()} + cross_fitting_params(),
      .model = cross_validated,
      .representation = posterior_distances,
      .solver = least_energy,
      .cost = 2e-5};
}

Method edx() {
  return {.name = "edx",
          .label = "EDX",
          .help = "least energy distance between the features; it needs no classifier",
          .params = {feature_distance_param()},
          .model = features_of_pool,
          .representation = feature_distances,
          .solver = least_energy,
          .cost = 2e-5};
}

}  // namespace ordq::methods
