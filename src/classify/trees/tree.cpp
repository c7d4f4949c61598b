#include "classify/trees/tree.hpp"

#include <algorithm>

namespace ordq {

Labels Tree::leaves(const Features& items_features, ItemsView items) const {
  // Many items descend in lockstep, and prefetch the feature value of their next node.
  constexpr int kBlockItems = 256;
  const Matrix& values = items_features.values();
  Labels nodes(items.size());
  Items moving;
  for (int first = 0; first < count_of(items) && features[0] >= 0; first += kBlockItems) {
    moving.resize(std::min(kBlockItems, count_of(items) - first));
    std::iota(moving.begin(), moving.end(), first);
    while (!moving.empty()) {
      std::size_t kept = 0;
      for (const int i : moving) {
        const double* row = values.row(items[i]).data();
        int& node = nodes[i];
        node = targets[node] + static_cast<int>(!(row[features[node]] <= thresholds[node]));
        __builtin_prefetch(row + std::max(features[node], 0));
        moving[kept] = i;
        kept += static_cast<std::size_t>(features[node] >= 0);
      }
      moving.resize(kept);
    }
  }
  return pick(targets, nodes);
}

Record Tree::record() const {
  Record record;
  record.set("features", features);
  record.set("thresholds", thresholds);
  record.set("targets", targets);
  record.set("classes", shares.width);
  record.set("shares/starts", Array{.shape = {std::ssize(shares.starts)}, .values = shares.starts});
  record.set("shares/classes", shares.columns);
  record.set("shares/values", shares.values);
  return record;
}

Tree Tree::from(const Record& record) {
  return {.features = record.ints("features"),
          .thresholds = record.reals("thresholds"),
          .targets = record.ints("targets"),
          .shares = {.width = record.integer("classes"),
                     .starts = record.integers("shares/starts"),
                     .columns = record.ints("shares/classes"),
                     .values = record.reals("shares/values")}};
}

}  // namespace ordq
