#pragma once

#include "quantify/method.hpp"
#include "support/reference_features.hpp"

namespace ordq::testing {

inline Estimate quantify(const Method& method, const Params& params, const Labelled& labelled,
                         const Scores& scores, const Items& items) {
  const FittedRepresentation represent = method.representation(params).learn(labelled);
  const ItemRows rows = represent(scores);
  Sample sample;
  sample.assign(rows, items);
  return method.solver(params, response_of(represent, labelled))(sample);
}

inline Labelled labelled_with(Scores scores, const Labels& labels, int classes) {
  return {.training_shares = as_vector(class_sizes(labels, classes)) / count_of(labels),
          .labels = labels,
          .scores = std::move(scores)};
}

inline Items reference_sample(const ReferenceRows& samples, const ReferenceRow& expected) {
  return items_by_label(column_of(samples, "sample"), 3)[expected.integer("sample")];
}

}  // namespace ordq::testing
