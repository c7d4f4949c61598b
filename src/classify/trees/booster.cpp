#include "classify/trees/booster.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace ordq {
namespace {

/// The highest x that XGBoost sends left, as it does if float(x - origin) < cut.
double threshold_below(float cut, double origin) {
  const auto going_left = [&](double value, double shift) {
    return static_cast<float>(value - shift) < cut ? value : std::nextafter(value, -HUGE_VAL);
  };
  const double rounds_either_way = (double{std::nextafter(cut, -INFINITY)} + cut) / 2;
  return going_left(origin + going_left(rounds_either_way, 0), origin);
}

}  // namespace

Booster::Booster(const Record& state)
    : outputs_(static_cast<int>(state.integer("outputs"))), roots_(state.ints("roots")) {
  const Reals& values = state.reals("values");
  const Items features = state.ints("features");
  const Items lefts = state.ints("lefts");
  nodes_.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    nodes_.push_back({.value = values[i], .feature = features[i], .left = lefts[i]});
}

Record Booster::state() const {
  Record state;
  state.set("outputs", outputs_);
  state.set("roots", roots_);
  state.set("values", column_of<Reals>(nodes_, &Node::value));
  state.set("features", column_of<Items>(nodes_, &Node::feature));
  state.set("lefts", column_of<Items>(nodes_, &Node::left));
  return state;
}

void Booster::add(std::span<const Node> tree) {
  const int root = roots_.emplace_back(count_of(nodes_));
  for (const Node& node : tree) nodes_.emplace_back(node).left += root;
}

void Booster::add(const GrownTree& tree, const Matrix& origin) {
  const int root = roots_.emplace_back(count_of(nodes_));
  // From the root down, since the arrays may also hold nodes that were pruned.
  for (Items pending{0}; !pending.empty();) {
    const int node = pending.back();
    pending.pop_back();
    const int left = tree.lefts.at(node);
    nodes_.resize(std::max(count_of(nodes_), root + node + 1));
    if (left < 0) {
      nodes_[root + node] = {.value = tree.values.at(node), .left = root + node};
      continue;
    }
    if (left <= node || tree.rights.at(node) != left + 1)
      throw std::runtime_error("XGBoost numbers a tree's nodes in an unknown way");
    const int feature = tree.features.at(node);
    nodes_[root + node] = {.value = threshold_below(tree.values.at(node), origin(0, feature)),
                           .feature = feature,
                           .left = root + left};
    pending.insert(pending.end(), {left, left + 1});
  }
}

Matrix Booster::operator()(const Features& features, ItemsView items) const {
  constexpr int kBlockItems = 64;  // Their rows stay in the cache from one tree to the next.
  Matrix sums = Matrix::Zero(count_of(items), outputs_);
  std::array<const double*, kBlockItems> rows{};
  std::array<int, kBlockItems> reached{};
  for (int first = 0; first < count_of(items); first += kBlockItems) {
    const int count = std::min(kBlockItems, count_of(items) - first);
    for (int i = 0; i < count; ++i) rows[i] = features.values().row(items[first + i]).data();
    for (int tree = 0; tree < count_of(roots_); ++tree) {
      reached.fill(roots_[tree]);
      for (int moving = 1; moving > 0;) {
        moving = 0;
        for (int i = 0; i < count; ++i) {
          const Node& node = nodes_[reached[i]];
          const int inner = static_cast<int>(node.left != reached[i]);
          reached[i] = node.left + inner * static_cast<int>(rows[i][node.feature] > node.value);
          moving += inner;
        }
      }
      const int output = tree % outputs_;
      for (int i = 0; i < count; ++i) sums(first + i, output) += nodes_[reached[i]].value;
    }
  }
  return sums;
}

}  // namespace ordq
