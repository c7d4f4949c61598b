// Adjusted regress and count (Esuli, 2016).

#include <cstdlib>

#include "numeric/simplex.hpp"
#include "quantify/methods/list.hpp"

namespace ordq::methods {
namespace {

/// Lists the nodes below low..high in preorder; each divides its items as evenly as it can.
void add_even_splits(const std::vector<int>& sizes, int low, int high,
                     std::vector<Dichotomy>& nodes) {
  if (low == high) return;
  const std::int64_t total = std::accumulate(sizes.begin() + low, sizes.begin() + high + 1, 0);
  int best = low;
  std::int64_t least = total + 1;
  std::int64_t left = 0;
  for (int t = low; t < high; ++t) {
    left += sizes[t];
    if (std::abs(2 * left - total) >= least) continue;
    least = std::abs(2 * left - total);
    best = t;
  }
  nodes.push_back({.low = low, .last_left = best, .high = high});
  add_even_splits(sizes, low, best, nodes);
  add_even_splits(sizes, best + 1, high, nodes);
}

std::vector<Dichotomy> even_splits(const std::vector<int>& sizes) {
  std::vector<Dichotomy> nodes;
  add_even_splits(sizes, 0, count_of(sizes) - 1, nodes);
  return nodes;
}

/// Sends each item down the hard decisions to a class.
class DecisionCascade final : public Classifier {
 public:
  DecisionCascade(std::vector<Dichotomy> nodes, std::vector<ClassifierPtr> parts)
      : nodes_(std::move(nodes)), parts_(std::move(parts)) {}

  // An item's label is the lowest class of the node that it has reached, and in preorder that
  // node is the next one to start at this class.
  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    Labels labels(items.size());
    const Items all(items.begin(), items.end());
    for (std::size_t n = 0; n < nodes_.size(); ++n) {
      Items here = all_items(count_of(items));
      std::erase_if(here, [&](int i) { return labels[i] != nodes_[n].low; });
      if (here.empty()) continue;
      const Scores sides = parts_[n]->score(features, pick(all, here));
      for (int i = 0; i < count_of(here); ++i) {
        if (goes_right(sides, i)) labels[here[i]] = nodes_[n].last_left + 1;
      }
    }
    return {.labels = std::move(labels), .label_count = count_of(nodes_) + 1};
  }

 private:
  static bool goes_right(const Scores& sides, int item) {
    if (sides.posteriors.size() == 0) return sides.labels[item] == 1;
    return sides.posteriors(item, 1) >= sides.posteriors(item, 0);  // A tie goes right.
  }

  std::vector<Dichotomy> nodes_;
  std::vector<ClassifierPtr> parts_;
};

ClassifierPtr join_arc(const std::vector<Dichotomy>& dichotomies, std::vector<ClassifierPtr> parts,
                       const Reals& /*assessment*/) {
  return std::make_unique<DecisionCascade>(dichotomies, std::move(parts));
}

ModelRecipe arc_model(const Params& params) {
  static const Combination tree{.name = "arc", .dichotomies = even_splits, .join = join_arc};
  return {.validation = validation_of(params), .combination = &tree};
}

/// Multiplies each predicted share by the class's true over its predicted count in L.
Solver correct_by_ratio(const Params& /*params*/, const Response& response) {
  const Vector predicted = response.matrix * response.class_sizes;
  const Vector ratios =
      (predicted.array() > 0).select(response.class_sizes.cwiseQuotient(predicted), 1);
  return [ratios](Sample& sample) { return clipped(ratios.cwiseProduct(sample.mean())); };
}

}  // namespace

Method arc() {
  return {.name = "arc",
          .label = "ARC",
          .help = "CC down a balanced tree of binary classifiers, corrected by a ratio",
          .ordinal = true,
          .params = {holdout_param()},
          .model = arc_model,
          .representation = one_hot,
          .solver = correct_by_ratio,
          .trusts_scores = true};
}

}  // namespace ordq::methods
