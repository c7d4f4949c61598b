// Matching histograms of posteriors: González-Castro et al. (2013), and del Coz (2022).

#include "quantify/divergences.hpp"
#include "quantify/histograms.hpp"
#include "quantify/methods/list.hpp"

namespace ordq::methods {

Method hdy() {
  return {.name = "hdy",
          .label = "HDy",
          .help = "least Hellinger distance between histograms of the posteriors",
          .params = histogram_params() + cross_fitting_params(),
          .model = measured,
          .embedding = histograms,
          .solver = hellinger,
          .cost = 1e-4};
}

Method pdfy() {
  return {.name = "pdfy",
          .label = "PDFy",
          .help = "least Topsøe divergence between histograms of the posteriors",
          .params = histogram_params() + cross_fitting_params(),
          .model = measured,
          .embedding = histograms,
          .solver = topsoe,
          .cost = 1e-4};
}

}  // namespace ordq::methods
