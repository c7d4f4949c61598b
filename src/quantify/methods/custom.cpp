// A method that the job composes of a representation, a loss and a penalty (Bunse, 2022).

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/text.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/representations/cells.hpp"
#include "quantify/representations/densities.hpp"
#include "quantify/representations/histograms.hpp"
#include "quantify/representations/mean_distances.hpp"
#include "quantify/solvers/divergences.hpp"
#include "quantify/solvers/matching.hpp"
#include "quantify/solvers/mixture_likelihood.hpp"
#include "quantify/solvers/penalty.hpp"

namespace ordq::methods {
namespace {

using MakeRepresentation = Representation (*)(const Params& params);

/// A representation and a loss that go together.
struct Pairing {
  std::string representation;
  std::string loss;
  MakeRepresentation of_posteriors;
  MakeRepresentation of_features;  ///< Null if it needs a classifier.
  Solver (*solver)(const Params& params, const Response& response);
};

/// The first loss of each representation is its default.
const std::vector<Pairing>& pairings() {
  static const std::vector<Pairing> all = [] {
    std::vector<Pairing> list;
    const auto add_masses = [&](const char* name, MakeRepresentation rows,
                                MakeRepresentation of_features) {
      list.push_back({name, "least-squares", rows, of_features, least_squares});
      list.push_back({name, "hellinger", rows, of_features, hellinger});
      list.push_back({name, "topsoe", rows, of_features, topsoe});
      list.push_back({name, "likelihood", rows, of_features, poisson});
    };
    add_masses("posteriors", posteriors, nullptr);
    add_masses("labels", one_hot, nullptr);
    add_masses("cells", one_hot, nullptr);
    add_masses("histograms", histograms, feature_histograms);
    list.push_back({"distances", "energy", posterior_distances, feature_distances, least_energy});
    list.push_back(
        {"distances", "least-squares", posterior_distances, feature_distances, least_squares});
    list.push_back({"densities", "likelihood", class_densities, nullptr, likeliest_mixture});
    list.push_back({"densities", "least-squares", class_densities, nullptr, least_squares});
    list.push_back({"densities", "hellinger", kernel_at_draws, nullptr, hellinger_of_any_mass});
    list.push_back({"densities", "topsoe", kernel_at_draws, nullptr, topsoe});
    return list;
  }();
  return all;
}

/// The distinct values of a field, among the pairings of one representation or of all.
Names choices_of(std::string Pairing::* field, const std::string& representation = "") {
  Names choices;
  for (const Pairing& pairing : pairings()) {
    if ((representation.empty() || pairing.representation == representation) &&
        std::ranges::count(choices, pairing.*field) == 0)
      choices.push_back(pairing.*field);
  }
  return choices;
}

bool has_word(const Params& params, std::string_view key, std::string_view word) {
  return params.has(key) && params.word(key) == word;
}

bool is_on_features(const Params& params) { return has_word(params, "input", "features"); }

const Pairing& pairing_of(const Params& params) {
  const std::string& representation = params.word("embedding");
  for (const Pairing& pairing : pairings()) {
    if (pairing.representation != representation || pairing.loss != params.word("loss")) continue;
    if (is_on_features(params) && pairing.of_features == nullptr)
      throw std::invalid_argument(
          fmt::format("`input = \"features\"` goes with `histograms` or `distances`, not with `{}`",
                      representation));
    return pairing;
  }
  throw std::invalid_argument(
      fmt::format("the embedding `{}` takes the loss {}, not `{}`", representation,
                  listed(choices_of(&Pairing::loss, representation), "or"), params.word("loss")));
}

ModelRecipe custom_model(const Params& params) {
  pairing_of(params);
  if (!is_on_features(params)) return cell_model(params);
  if (params.has("holdout") || params.has("folds"))
    throw std::invalid_argument(
        "with `input = \"features\"`, `holdout` and `folds` have no classifier to measure");
  return features_of_pool(params);
}

Representation custom_representation(const Params& params) {
  const Pairing& pairing = pairing_of(params);
  return (is_on_features(params) ? pairing.of_features : pairing.of_posteriors)(params);
}

Solver custom_solver(const Params& params, const Response& response) {
  Solver solver = pairing_of(params).solver(params, response);
  if (!has_word(params, "embedding", "labels")) return solver;
  return on_reached_cells(std::move(solver), response);
}

ParamTable choice_of_parts() {
  Param loss = choice_param("loss", choices_of(&Pairing::loss),
                            "how far the mixture of the classes is from the sample");
  loss.derive = [](const Params& given) {
    return choices_of(&Pairing::loss, given.has("embedding") ? given.word("embedding") : "")
        .front();
  };
  loss.derived_default = "least-squares; energy for distances, likelihood for densities";
  Param penalty = choice_param(
      "penalty", {"none", "curvature", "norm"},
      "penalise the second differences, which needs ordered classes, or the shares themselves");
  penalty.derive = [](const Params& given) {
    return std::string(given.has("tau") && !given.has("penalty") ? "curvature" : "none");
  };
  penalty.derived_default = "none, or curvature with `tau`";
  return {
      choice_param("embedding", choices_of(&Pairing::representation), "representation of an item"),
      choice_param("input", {"posteriors", "features"},
                   "what histograms and distances are taken of"),
      loss, penalty, tikhonov_params().front()};
}

ParamTable only_for(const char* representation, ParamTable params) {
  for (Param& param : params) param.only_with = {"embedding", std::string(representation)};
  return params;
}

ParamTable custom_validation() {
  ParamTable params = cross_fitting_params();
  Param& folds = params.back();
  folds.derive = [usual = folds.derive](const Params& given) {
    return is_on_features(given) || has_word(given, "embedding", "cells") ? std::nullopt
                                                                          : usual(given);
  };
  folds.derived_default += ", but unset for cells and features";
  return params;
}

}  // namespace

Method custom() {
  const Param cells =
      integer_param("cells", 60, {.low = 2, .high = 100'000}, "leaves of the method's own tree");
  return {.name = "custom",
          .label = "Custom",
          .help = "any embedding, loss and penalty, solved on the simplex",
          .params = choice_of_parts() + only_for("histograms", histogram_params()) +
                    only_for("distances", {posterior_distance_param()}) +
                    only_for("densities", {bandwidth_param(), draws_param()}) +
                    only_for("cells", {cells}) + custom_validation(),
          .model = custom_model,
          .representation = custom_representation,
          .solver = custom_solver,
          .revisits_rows = true,
          .ordinal_key =
              [](const Params& params) {
                return params.word("penalty") == "curvature" ? "penalty" : nullptr;
              },
          .cost = 1e-4};
}

}  // namespace ordq::methods
