#pragma once

#include <string_view>

#include "classify/features.hpp"
#include "core/record.hpp"

namespace ordq {

/// Boosted trees. They are plain arrays, so a model does not depend on the release of XGBoost that
/// grew it. Threads may share it.
class Booster {
 public:
  /// The trees serve the outputs in turn.
  explicit Booster(int outputs) : outputs_(outputs) {}
  explicit Booster(const Record& state);
  [[nodiscard]] Record state() const;

  /// Adds a tree from XGBoost's dump as text. It grew on the features less `origin`.
  void add(std::string_view dump, const Matrix& origin);

  /// Items x outputs: the sums of the leaves' values.
  [[nodiscard]] Matrix operator()(const Features& features, ItemsView items) const;

 private:
  /// A leaf is its own left child, so all items can take their steps together, without a branch.
  struct Node {
    double value = 0;  ///< A leaf's, or the threshold above which an item goes right.
    int feature = 0;
    int left = 0;  ///< The right child follows it.
  };

  int outputs_;
  std::vector<Node> nodes_;
  Items roots_;
};

}  // namespace ordq
