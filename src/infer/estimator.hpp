#pragma once

#include "infer/diagnosis.hpp"
#include "infer/interval.hpp"
#include "infer/quantifier.hpp"
#include "infer/row_store.hpp"

namespace ordq {

/// It bounds the memory for naming the features that moved.
inline constexpr int kMostWatchedSamples = 5000;

/// What is kept of the items of many samples until they are estimated.
struct SampleSums {
  struct Sums {
    std::int64_t items = 0;
    int members = 1;  ///< The member rows of each item.
    Vector rows{};
    Vector cells{};
    Vector watched{};  ///< Of the profile's columns, for the first `kMostWatchedSamples`.
  };
  std::vector<Sums> sums{};
  RowStore store{};
};

/// Takes in items part by part, each for one of many samples, and then estimates those.
/// Threads may share it.
class Estimator {
 public:
  /// Keeps a reference to the quantifier. A method's own intervals come with or without the flag;
  /// the others are bootstrapped.
  Estimator(const Quantifier& quantifier, bool with_intervals);

  /// `samples` has the number of each row's sample; numbers are used from 0 without gaps.
  void add(const Rows& rows, const Partition& samples, SampleSums& kept) const;
  /// The same for given scores: `outputs` has those of each member of an ensemble, for the same
  /// items.
  void add_members(const std::vector<Rows>& outputs, const Partition& samples,
                   SampleSums& kept) const;

  [[nodiscard]] SampleEstimate estimate(const SampleSums& kept, int sample, std::string name) const;

 private:
  [[nodiscard]] Features encode(const Rows& rows) const;
  [[nodiscard]] Scores score(const Rows& rows, const Features& features) const;
  void report_large_drift(const SampleSums::Sums& sums, SampleEstimate& estimate) const;
  void add_scores(const Scores& scores, const Partition& samples, SampleSums& kept) const;
  [[nodiscard]] Estimate solve(const SampleSums& kept, int number) const;
  /// All of the sample's stored rows, or if it has more than `most`, a random choice of them.
  [[nodiscard]] ItemRows stored_rows(const SampleSums& kept, int sample, std::int64_t most,
                                     const Key& seed) const;
  void bootstrap(const SampleSums& kept, int number, SampleEstimate& estimate) const;
  /// Row j holds the shares of these items together with the pseudo-items of class j.
  [[nodiscard]] Matrix shares_with_pseudo_items(const ItemRows& rows) const;

  const Quantifier& quantifier_;
  ClassifierPtr classifier_;
  FittedRepresentation represent_;
  std::shared_ptr<const ItemRows> labelled_rows_;

  Solver solver_;
  std::vector<Solver> resampled_solvers_;  ///< Each on a bootstrap replicate of the labelled set.
  Matrix typical_rows_;  ///< A packed labelled row for each class, if it bootstraps.
  MixtureTest mixture_test_;
  Lazy<Names> feature_names_;
};

}  // namespace ordq
