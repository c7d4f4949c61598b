#include "classify/trees/booster.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "core/phrases.hpp"

namespace ordq {
namespace {

[[noreturn]] void refuse_node(std::string_view line) {
  throw std::runtime_error("XGBoost describes a node in an unknown form: " + ticked(line));
}

template <class Number>
Number number_after(std::string_view mark, std::string_view line) {
  const std::size_t at = line.find(mark);
  Number number{};
  if (at == std::string_view::npos ||
      std::from_chars(line.begin() + at + mark.size(), line.end(), number).ec != std::errc())
    refuse_node(line);
  return number;
}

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

// A line is `4:leaf=0.25` or `1:[f2<0.5] yes=3,no=4,missing=3`, indented by its depth.
void Booster::add(std::string_view dump, const Matrix& origin) {
  const int root = roots_.emplace_back(count_of(nodes_));
  while (!dump.empty()) {
    const std::string_view line = trim(pop_line(dump));
    const int at = root + number_after<int>("", line);
    nodes_.resize(std::max(count_of(nodes_), at + 1));
    if (line.find("leaf=") != std::string_view::npos) {
      nodes_[at] = {.value = number_after<float>("leaf=", line), .left = at};
      continue;
    }
    const int feature = number_after<int>("[f", line);
    const int left = number_after<int>("yes=", line);
    if (number_after<int>("no=", line) != left + 1) refuse_node(line);
    nodes_[at] = {.value = threshold_below(number_after<float>("<", line), origin(0, feature)),
                  .feature = feature,
                  .left = root + left};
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
