// Matching histograms: González-Castro et al. (2013), Maletzke et al. (2019) and del Coz (2022).

#include "quantify/committees.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/representations/histograms.hpp"
#include "quantify/solvers/divergences.hpp"
#include "quantify/solvers/penalty.hpp"

namespace ordq::methods {

Method hdy() {
  return with_committees({.name = "hdy",
                          .label = "HDy",
                          .help = "least Hellinger distance between histograms of the posteriors",
                          .params = histogram_params() + cross_fitting_params(),
                          .model = cross_validated,
                          .representation = histograms,
                          .solver = hellinger,
                          .cost = 1e-4});
}

Method pdfy() {
  return with_committees({.name = "pdfy",
                          .label = "PDFy",
                          .help = "least Topsøe divergence between histograms of the posteriors",
                          .params = histogram_params() + cross_fitting_params(),
                          .model = cross_validated,
                          .representation = histograms,
                          .solver = topsoe,
                          .cost = 1e-4});
}

Method dys() {
  const Param divergence =
      choice_param("divergence", {"hellinger", "topsoe"}, "divergence between the histograms");
  return binary_with_committees(
      {.name = "dys",
       .label = "DyS",
       .help = "least divergence between histograms of one posterior",
       .params = histogram_params() + ParamTable{divergence} + cross_fitting_params(),
       .model = cross_validated,
       .representation = histograms,
       .solver =
           [](const Params& params, const Response& response) {
             return (params.word("divergence") == "topsoe" ? topsoe : hellinger)(params, response);
           },
       .cost = 1e-4});
}

Method hdx() {
  return {
      .name = "hdx",
      .label = "HDx",
      .help = "least Hellinger distance between histograms of the features; it needs no classifier",
      .params = histogram_params(),
      .model = features_of_pool,
      .representation = feature_histograms,
      .solver = hellinger,
      .cost = 1e-4};
}

Method o_hdy() {
  return {.name = "o-hdy",
          .label = "o-HDy",
          .help = "HDy with a penalty that favours smooth shares",
          .ordinal = true,
          .params = tikhonov_params() + histogram_params() + cross_fitting_params(),
          .model = cross_validated,
          .representation = histograms,
          .solver = hellinger,
          .cost = 1e-4};
}

}  // namespace ordq::methods
