#pragma once

// The one way from scored rows to distributions, for a study, `fit`, `estimate` and the libraries:
//   rows + design + gold labels -> evidence -> a distribution for each sample.

#include "core/status.hpp"
#include "infer/bootstrap.hpp"
#include "infer/calibration.hpp"
#include "infer/drift_check.hpp"
#include "infer/grouping.hpp"

namespace ordq {

/// How a sample's rows came from a population.
struct SurveyDesign {
  Reals weights{};  ///< Each list has an entry for each row, or none.
  Partition strata{};
  Partition clusters{};
};

/// The rows of a sample that were drawn at random and labelled.
struct Gold {
  Items rows{};  ///< Positions in the sample.
  Labels labels{};
  Reals probabilities{};  ///< Empty for a simple random draw.
};

/// A sample of the items of a pool.
struct SampleRows {
  ItemsView items;
  SurveyDesign design{};
  Gold gold{};
  SampleKey key{};  ///< Its name, series and time.
};

/// A method on its labelled set, ready for some questions. Threads may share it.
class Pipeline {
 public:
  /// Keeps references to the labelled set and the representation. A method's own intervals always
  /// come, and the others are bootstrapped if the questions need them. Only `solve` does without a
  /// labelled set.
  Pipeline(Recipe recipe, const Labelled& labelled, const LearntRepresentation& learnt,
           Questions questions);

  /// One sample without gold labels or pooling. Several pipelines can share its summaries.
  [[nodiscard]] Estimate solve(Sample& sample) const;

  [[nodiscard]] ScoredRows scored(const Scores& scores) const;
  /// Samples of those rows, in any order. Either all have weights or none has.
  [[nodiscard]] std::vector<SampleEstimate> infer(const ScoredRows& rows,
                                                  std::span<const SampleRows> samples) const;

  /// For rows that come part by part. Call `finish` after the last.
  [[nodiscard]] Evidence no_evidence() const;
  void finish(Evidence& evidence, GoldOrigin origin) const;
  /// The estimates are in that order. Throws InputError if a sample has no weight.
  [[nodiscard]] std::vector<SampleEstimate> infer(const Evidence& evidence,
                                                  const SampleOrder& order, int threads = 1,
                                                  const Monitor& monitor = {}) const;

  [[nodiscard]] MissingInformation missing_information(const SampleSums& sums) const;

  /// How `infer` pools these samples; empty if it does not. Without gold labels, that takes a
  /// method that assumes prior shift.
  [[nodiscard]] std::string pooling(const Evidence& evidence, const SampleOrder& order) const;

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const Questions& questions() const { return questions_; }
  [[nodiscard]] const ScoreModel& score_model() const;
  [[nodiscard]] const DriftCheck& drift_check() const;

 private:
  [[nodiscard]] Estimate solve(const Evidence& evidence, int number) const;
  /// From the sample's scores alone. One that `pool_by_scores` replaces needs no bootstrap.
  [[nodiscard]] SampleEstimate estimate_alone(const Evidence& evidence, const SampleKey& key,
                                              bool is_replaced) const;
  /// Whether the method's estimate already is what the gold labels say.
  [[nodiscard]] bool has_used_gold(const Evidence& evidence, int sample) const;
  [[nodiscard]] bool is_survey() const;
  void add_bootstrap(const Evidence& evidence, int sample, SampleEstimate& estimate) const;

  Recipe recipe_;
  const Labelled& labelled_;
  const LearntRepresentation& learnt_;
  Questions questions_;
  Solver solver_;
  std::optional<Bootstrap> bootstrap_;
  Lazy<ScoreModel> score_model_;
  Lazy<DriftCheck> drift_check_;
  Calibration calibration_;  ///< Null unless the questions need it.
};

}  // namespace ordq
