#pragma once

#include <set>

#include "classify/probes.hpp"
#include "core/text.hpp"

namespace ordq {

/// How the watched features look in the labelled classes, to name those that have moved.
class FeatureProfile {
 public:
  FeatureProfile(const Features& features, const Strata& strata);

  explicit FeatureProfile(const Record& state);
  [[nodiscard]] Record state() const;

  [[nodiscard]] const WatchedColumns& watched() const { return watched_; }

  struct Move {
    int column;         ///< Of the features.
    double deviations;  ///< From what the shares explain; negative if it fell.
  };
  /// The few largest moves that chance cannot account for, the largest first. `means` are those of
  /// the watched columns in a sample of this size. `names` are those of all features, which are
  /// terms from `first_term` on.
  [[nodiscard]] std::vector<Move> largest_moves(const Vector& means, const Vector& shares,
                                                double size, const Names& names,
                                                Index first_term) const;

 private:
  /// Luhn's (1958) function words: the most frequent words, which make up half of the use of all
  /// watched terms.
  [[nodiscard]] std::set<std::string> common_words(const Names& names, Index first_term) const;

  WatchedColumns watched_;
  Matrix class_means_;
  Vector deviations_;  ///< Over all classes.
};

}  // namespace ordq
