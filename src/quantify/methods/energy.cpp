// Matching by energy distance: on features (Kawakubo et al., 2016), or posteriors (del Coz, 2022).

#include "classify/kinds/list.hpp"
#include "numeric/distances.hpp"
#include "numeric/newton.hpp"
#include "numeric/simplex.hpp"
#include "quantify/methods/list.hpp"

namespace ordq::methods {
namespace {

template <class MeanDistances>
Embed distances_to_classes(const Labelled& labelled, Matrix Scores::* points) {
  return
      [points, means = MeanDistances(labelled.scores.*points, labelled.labels, labelled.classes())](
          const Scores& scores) { return ItemRows(means(scores.*points)); };
}

/// An item's mean distance to the labelled items of each class.
template <Matrix Scores::* kPoints>
Embedding mean_distances(const Params& params) {
  const std::string& distance = params.word("distance");
  return {.name = distance, .learn = [sorted = distance == "manhattan"](const Labelled& labelled) {
            return sorted ? distances_to_classes<MeanManhattan>(labelled, kPoints)
                          : distances_to_classes<MeanEuclidean>(labelled, kPoints);
          }};
}

// The loss 2 p.q - p.Mp is convex only along the simplex. Centring M's rows and columns keeps its
// curvature there, and a constant supplies one across the simplex, where no step goes.
Solver least_energy(const Params& /*params*/, const Response& response) {
  const Vector uniform = uniform_shares(response.classes());
  const Matrix distances = (response.matrix + response.matrix.transpose()) / 2;
  const Vector centre = distances * uniform;
  const double scale = centre.mean();
  Matrix hessian = (-distances).colwise() + centre;
  hessian.rowwise() += centre.transpose();
  hessian.diagonal().array() += 1e-10 * scale;  // Keeps flat directions still.
  return [=](Sample& sample) {
    if (scale == 0) return Estimate{.shares = uniform};
    Vector gradient = sample.mean() - centre;
    gradient.array() -= gradient.mean();
    return Estimate{
        .shares = clip(uniform + quadratic_step(hessian, gradient, Domain::kSimplex, uniform))};
  };
}

Param distance_param(Names choices) {
  return choice_param("distance", std::move(choices),
                      "`manhattan` takes time n log n in the items, and `euclidean` n squared");
}

ModelRecipe features_of_pool(const Params& /*params*/) {
  return {.validation = Validation{}, .own_classifier = kinds::no_classifier()};
}

}  // namespace

Method edy() {
  return {.name = "edy",
          .label = "EDy",
          .help = "least energy distance between the posteriors",
          .params = ParamTable{distance_param({"manhattan", "euclidean"})} + cross_fitting_params(),
          .model = measured,
          .embedding = mean_distances<&Scores::posteriors>,
          .solver = least_energy,
          .cost = 2e-5};
}

Method edx() {
  return {.name = "edx",
          .label = "EDX",
          .help = "least energy distance between the features; it needs no classifier",
          .params = {distance_param({"euclidean", "manhattan"})},
          .model = features_of_pool,
          .embedding = mean_distances<&Scores::features>,
          .solver = least_energy,
          .cost = 2e-5};
}

}  // namespace ordq::methods
