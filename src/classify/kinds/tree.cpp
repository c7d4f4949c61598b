// Decision trees: alone, as a random forest, and as a partition into cells.

#include <cmath>

#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/kinds/stand_ins.hpp"
#include "classify/trees/growth.hpp"
#include "core/random.hpp"
#include "core/spare_cores.hpp"

namespace ordq::kinds {
namespace {

class LeafShares final : public Classifier {
 public:
  explicit LeafShares(const Record& state) : forest_(state) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    return scores_from(margins(features, items));
  }

  [[nodiscard]] Matrix margins(const Features& features, ItemsView items) const override {
    return forest_.shares(features, items);
  }

 private:
  Forest forest_;
};

class CellTree final : public Classifier {
 public:
  explicit CellTree(const Record& state) : tree_(state) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    return {.labels = tree_.leaves(features, items), .label_count = tree_.leaf_count()};
  }

 private:
  Forest tree_;
};

constexpr int kDeepest = 1000;

ParamTable tree_params(int depth) {
  return {
      integer_param("max_depth", depth, {.low = 1, .high = kDeepest}, "maximum depth of a tree"),
      choice_param("criterion", {"gini", "entropy"}, "measure of impurity"),
      choice_param("max_features", {"sqrt", "all"}, "features tried at a node"),
      class_weight_param()};
}

int features_tried(double features, const Params& params) {
  return static_cast<int>(params.word("max_features") == "sqrt" ? std::sqrt(features) : features);
}

TreeOptions tree_options(const TrainingSet& set, const Params& params) {
  return {.class_weights = class_weights(set.strata, params),
          .criterion = params.word("criterion") == "gini" ? Criterion::kGini : Criterion::kEntropy,
          .max_depth = params.integer("max_depth"),
          .features_tried = features_tried(static_cast<double>(set.features.width()), params)};
}

Record single_tree(const TrainingSet& set, const TreeOptions& options, const Key& seed) {
  PackedTrees tree;
  grow_tree(set, options, seed)(tree);
  return tree.state(options.class_weights);
}

Record fit_tree(const TrainingSet& set, const Params& params, const Key& seed) {
  return single_tree(set, tree_options(set, params), seed);
}

/// Breiman (2001): each tree grows on its own draw of the items, with replacement.
Record fit_forest(const TrainingSet& set, const Params& params, const Key& seed) {
  TreeOptions options = tree_options(set, params);
  options.breaks_ties_at_random = true;
  PackedTrees trees;
  in_blocks(params.integer("trees"), [&](int number) -> Merge {
    Rng rng(seed.with("bootstrap", number));
    Items drawn(set.items.size());
    for (int& position : drawn) position = rng.below(count_of(drawn));
    return [&trees, add = grow_tree(set.subset(drawn), options, seed.with("tree", number))] {
      add(trees);
    };
  });
  return trees.state(options.class_weights);
}

Record fit_cells(const TrainingSet& set, const Params& params, const Key& seed) {
  const TreeOptions options{.class_weights = Vector::Ones(set.strata.classes),
                            .max_leaves = params.integer("cells")};
  return single_tree(set, options, seed);
}

constexpr double kSecondsPerVisit = 1e-8;

double tree_cost(const ProblemSize& size, const Params& params) {
  const double depth = std::min(params.integer("max_depth"), 20);
  return kSecondsPerVisit * size.items * (features_tried(size.features, params) + 3) * depth;
}

double forest_cost(const ProblemSize& size, const Params& params) {
  return params.integer("trees") * tree_cost(size, params);
}

/// A tree has about a node for each item, which is held packed and unpacked.
double forest_bytes(double items, const Params& params) {
  constexpr double kBytesPerNode = 24;
  return kBytesPerNode * params.integer("trees") * items;
}

double cells_cost(const ProblemSize& size, const Params& params) {
  return kSecondsPerVisit * size.items * size.features * std::log2(2.0 * params.integer("cells"));
}

}  // namespace

ClassifierKind decision_tree() {
  return {.name = "tree",
          .help = "decision tree, calibrated by default",
          .params = tree_params(8) + wrapper_params("isotonic", 3),
          .fit = fit_tree,
          .restore = restore<LeafShares>,
          .cost = tree_cost};
}

ClassifierKind random_forest() {
  const Param trees = integer_param("trees", 100, {.low = 1, .high = 10'000}, "trees to average");
  return {.name = "forest",
          .help = "random forest",
          .params = ParamTable{trees} + tree_params(kDeepest) + wrapper_params(),
          .revision = 2,
          .fit = fit_forest,
          .restore = restore<LeafShares>,
          .cost = forest_cost,
          .working_bytes = forest_bytes};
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

}  // namespace ordq::kinds
