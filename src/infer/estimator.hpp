#pragma once

#include "infer/bootstrap.hpp"
#include "infer/diagnosis.hpp"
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

  /// All that estimates need of each item, as a row: the number of members, the item's cell under
  /// each, and its packed representation. `outputs` holds the items, or if it is `of_members`, the
  /// given scores of each member of an ensemble.
  [[nodiscard]] Matrix classify(const std::vector<Rows>& outputs, bool of_members) const;
  /// Takes in any of those rows as sample 0. Throws InputError if they are of another model.
  void add_classified(const Matrix& rows, SampleSums& kept) const;

  [[nodiscard]] SampleEstimate estimate(const SampleSums& kept, int sample, std::string name) const;

 private:
  [[nodiscard]] Features encode(const Rows& rows) const;
  [[nodiscard]] Scores score(const Rows& rows, const Features& features) const;
  void report_large_drift(const SampleSums::Sums& sums, SampleEstimate& estimate) const;
  [[nodiscard]] Scores score_members(const std::vector<Rows>& outputs) const;
  /// Items x members: the cells of the mixture test.
  [[nodiscard]] Matrix cells_of(const Scores& scores, const ItemRows& represented) const;
  void add_rows(const ItemRows& represented, const Matrix& cells, const Partition& samples,
                SampleSums& kept) const;
  [[nodiscard]] Estimate solve(const SampleSums& kept, int number) const;
  /// All of the sample's stored rows, or if it has more than `most`, a random choice of them.
  [[nodiscard]] ItemRows stored_rows(const SampleSums& kept, int sample, std::int64_t most,
                                     const Key& seed) const;

  const Quantifier& quantifier_;
  ClassifierPtr classifier_;
  FittedRepresentation represent_;
  std::shared_ptr<const ItemRows> labelled_rows_;

  Solver solver_;
  std::optional<Bootstrap> bootstrap_;
  MixtureTest mixture_test_;
  Lazy<Names> feature_names_;
};

}  // namespace ordq
