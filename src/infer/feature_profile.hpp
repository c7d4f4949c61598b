#pragma once

#include "classify/probes.hpp"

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
  /// the watched columns in a sample of this size.
  [[nodiscard]] std::vector<Move> largest_moves(const Vector& means, const Vector& shares,
                                                double size) const;

 private:
  WatchedColumns watched_;
  Matrix class_means_;
  Vector deviations_;  ///< Over all classes.
};

}  // namespace ordq
