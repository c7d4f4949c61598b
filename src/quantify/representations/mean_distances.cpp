#include "quantify/representations/mean_distances.hpp"

#include "numeric/distances.hpp"

namespace ordq {
namespace {

template <class MeanDistances>
FittedRepresentation distances_to_classes(const Labelled& labelled, Matrix Scores::* points) {
  return
      [points, means = MeanDistances(labelled.scores.*points, labelled.labels, labelled.classes())](
          const Scores& scores) { return ItemRows(means(scores.*points)); };
}

Representation mean_distances(const Params& params, Matrix Scores::* points) {
  const std::string& distance = params.word("distance");
  return {.name = distance,
          .learn = [points, sorted = distance == "manhattan"](const Labelled& labelled) {
            return sorted ? distances_to_classes<MeanManhattan>(labelled, points)
                          : distances_to_classes<MeanEuclidean>(labelled, points);
          }};
}

Param distance_param(Names choices) {
  return choice_param("distance", std::move(choices),
                      "`manhattan` takes time n log n in the items, and `euclidean` n squared");
}

}  // namespace

Param posterior_distance_param() { return distance_param({"manhattan", "euclidean"}); }

Param feature_distance_param() { return distance_param({"euclidean", "manhattan"}); }

Representation posterior_distances(const Params& params) {
  return mean_distances(params, &Scores::posteriors);
}

Representation feature_distances(const Params& params) {
  return mean_distances(params, &Scores::features);
}

}  // namespace ordq
