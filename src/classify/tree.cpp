#include "classify/tree.hpp"

#include <cmath>

#include "classify/calibration.hpp"
#include "classify/tree_growth.hpp"

namespace ordq {
namespace {

class DecisionTree final : public Classifier {
 public:
  explicit DecisionTree(const Record& state) : tree_(Tree::from(state)) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    return scores_from(margins(features, items));
  }

  [[nodiscard]] Matrix margins(const Features& features, ItemsView items) const override {
    return tree_.shares(tree_.leaves(features, items), Eigen::all);
  }

 private:
  Tree tree_;
};

class CellTree final : public Classifier {
 public:
  explicit CellTree(const Record& state) : tree_(Tree::from(state)) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    return {.labels = tree_.leaves(features, items),
            .label_count = static_cast<int>(tree_.shares.rows())};
  }

 private:
  Tree tree_;
};

template <class Restored>
ClassifierPtr restore(const Record& state) {
  return std::make_unique<Restored>(state);
}

int features_tried(double features, const Params& params) {
  return static_cast<int>(params.word("max_features") == "sqrt" ? std::sqrt(features) : features);
}

Record fit_tree(const TrainingSet& set, const Params& params, const Key& seed) {
  const TreeOptions options{
      .class_weights = class_weights(set.strata, params),
      .criterion = params.word("criterion") == "gini" ? Criterion::kGini : Criterion::kEntropy,
      .max_depth = params.integer("max_depth"),
      .features_tried = features_tried(static_cast<double>(set.features.width()), params)};
  return grow_tree(set, options, seed).record();
}

Record fit_cells(const TrainingSet& set, const Params& params, const Key& seed) {
  const TreeOptions options{.class_weights = Vector::Ones(set.strata.classes),
                            .max_leaves = params.integer("cells")};
  return grow_tree(set, options, seed).record();
}

constexpr double kSecondsPerVisit = 1e-8;

double tree_cost(const ProblemSize& size, const Params& params) {
  const double depth = std::min(params.integer("max_depth"), 20);
  return kSecondsPerVisit * size.items * (features_tried(size.features, params) + 3) * depth;
}

double cells_cost(const ProblemSize& size, const Params& params) {
  return kSecondsPerVisit * size.items * size.features * std::log2(2.0 * params.integer("cells"));
}

}  // namespace

ClassifierKind decision_tree() {
  return {.name = "tree",
          .help = "decision tree, calibrated by default",
          .params =
              ParamTable{integer_param("max_depth", 8, {.low = 1, .high = 1000},
                                       "most cuts from the root to a leaf"),
                         choice_param("criterion", {"gini", "entropy"}, "measure of impurity"),
                         choice_param("max_features", {"sqrt", "all"}, "features tried at a node"),
                         class_weight_param()} +
              calibration_params("isotonic", 3),
          .fit = fit_tree,
          .restore = restore<DecisionTree>,
          .cost = tree_cost};
}

ClassifierSpec cell_tree(int cells) {
  static const ClassifierKind kind{.name = "cells",
                                   .help = "partition of the feature space",
                                   .params = {integer_param("cells", 0, {})},
                                   .gives_posteriors = false,
                                   .fit = fit_cells,
                                   .restore = restore<CellTree>,
                                   .cost = cells_cost};
  ClassifierSpec spec{.kind = &kind};
  spec.params.set("cells", std::int64_t{cells});
  return spec;
}

}  // namespace ordq
