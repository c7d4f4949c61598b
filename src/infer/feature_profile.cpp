#include "infer/feature_profile.hpp"

#include <algorithm>
#include <cmath>

namespace ordq {

FeatureProfile::FeatureProfile(const Features& features, const Strata& strata)
    : watched_(WatchedColumns::of(features)),
      class_means_(Matrix::Zero(strata.classes, count_of(watched_.columns()))) {
  Vector row(class_means_.cols());
  Vector squares = Vector::Zero(row.size());
  Vector sizes = Vector::Zero(strata.classes);
  for (int item = 0; const int label : strata.labels) {
    const double weight = strata.weights.empty() ? 1 : strata.weights[item];
    sizes[label] += weight;
    row.setZero();
    watched_.add(features, item++, span_of(row));
    class_means_.row(label) += weight * row;
    squares += weight * row.cwiseAbs2();
  }
  const Vector mean = class_means_.colwise().sum() / sizes.sum();
  deviations_ = (squares / sizes.sum() - mean.cwiseAbs2()).cwiseMax(0).cwiseSqrt();
  class_means_.array().colwise() /= (sizes.array() > 0).select(sizes.array(), 1);
}

FeatureProfile::FeatureProfile(const Record& state)
    : watched_(state.ints("columns")),
      class_means_(state.matrix("class_means")),
      deviations_(vector_of(state.reals("deviations"))) {}

Record FeatureProfile::state() const {
  Record state;
  state.set("columns", watched_.columns());
  state.set("class_means", class_means_);
  state.set("deviations", Reals(deviations_.begin(), deviations_.end()));
  return state;
}

std::set<std::string> FeatureProfile::common_words(const Names& names, Index first_term) const {
  // A term with one weight wherever it stands is in this share of the texts.
  const Vector squares = class_means_.colwise().mean().cwiseAbs2();
  const Vector frequencies = squares.cwiseQuotient(squares + deviations_.cwiseAbs2());
  Items terms = all_items(frequencies.size());
  std::erase_if(terms,
                [&](int j) { return watched_.columns()[j] < first_term || squares[j] == 0; });
  std::ranges::stable_sort(terms, std::greater(), [&](int j) { return frequencies[j]; });
  std::set<std::string> common;
  for (double left = frequencies(terms).sum() / 2; const int j : terms) {
    left -= frequencies[j];
    if (left < 0) break;
    common.insert(names[watched_.columns()[j]]);
  }
  return common;
}

std::vector<FeatureProfile::Move> FeatureProfile::largest_moves(const Vector& means,
                                                                const Vector& shares, double size,
                                                                const Names& names,
                                                                Index first_term) const {
  constexpr std::size_t kMostMoves = 5;
  const double least_move = std::max(0.1, 3 / std::sqrt(size));
  const Vector gaps = means - class_means_.transpose() * shares;
  // Words such as "the" move with every change of style or length, and so explain no drift.
  // One that is gone altogether was the topic of the labelled texts.
  const std::set<std::string> common = common_words(names, first_term);
  const auto tells = [&](Index j) {
    const int column = watched_.columns()[j];
    return column < first_term || (means[j] == 0 && common.contains(names[column])) ||
           !std::ranges::all_of(
               words_of(names[column]),
               [&](const std::string& word) { return common.contains(word); });
  };
  std::vector<Move> moves;
  for (Index j = 0; j < gaps.size(); ++j) {
    if (deviations_[j] > 0 && std::abs(gaps[j]) > least_move * deviations_[j] && tells(j))
      moves.push_back({.column = watched_.columns()[j], .deviations = gaps[j] / deviations_[j]});
  }
  std::ranges::stable_sort(moves, std::greater(),
                           [](const Move& move) { return std::abs(move.deviations); });
  moves.resize(std::min(moves.size(), kMostMoves));
  return moves;
}

}  // namespace ordq
