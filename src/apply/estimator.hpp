#pragma once

#include "apply/diagnosis.hpp"
#include "apply/interval.hpp"
#include "apply/quantifier.hpp"
#include "apply/row_store.hpp"

namespace ordq {

/// What is kept of the items of many samples until they are estimated.
struct SampleSums {
  struct Sums {
    std::int64_t items = 0;
    Vector rows{};
    Vector cells{};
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
  void add(const Rows& rows, const Labels& samples, SampleSums& kept) const;

  [[nodiscard]] SampleEstimate estimate(const SampleSums& kept, int sample, std::string name) const;

 private:
  [[nodiscard]] Estimate solve(const SampleSums& kept, int number) const;
  /// All of the sample's stored rows, or if it has more than `most`, a random choice of them.
  [[nodiscard]] ItemRows stored_rows(const SampleSums& kept, int sample, std::int64_t most,
                                     const Key& seed) const;
  [[nodiscard]] Matrix replicates(const SampleSums& kept, int number, const Vector& shares) const;

  const Quantifier& quantifier_;
  ClassifierPtr classifier_;
  Embed embed_;
  std::shared_ptr<const ItemRows> labelled_rows_;

  Solver solver_;
  std::vector<Solver> resampled_solvers_;  ///< Each on a bootstrap replicate of the labelled set.
  MixtureTest mixture_test_;
};

}  // namespace ordq
