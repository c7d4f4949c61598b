#pragma once

#include "apply/candidates.hpp"
#include "apply/rehearsal.hpp"

namespace ordq {

struct SelectionOptions {
  Measure measure;
  bool has_groups;  ///< Whether the pool's clusters are the user's groups, and so real samples.
  Key seed;
  int threads;
};

/// Positions in `Candidates`.
struct CandidateIndex {
  int classifier = 0;
  int setting = 0;
};

/// Scores every row of a pool out of fold by each candidate classifier. It can then make its choice
/// on any part of the rows, so that the others can judge that choice.
class Selector {
 public:
  /// Keeps references to the first two.
  Selector(const Candidates& candidates, const TrainingPool& pool, const Features& features,
           const SelectionOptions& options);

  /// Where the items hold several groups, each is left out in turn. The classifier with the least
  /// loss on them wins, and a setting replaces the first only if it gains two standard errors.
  ///
  /// Otherwise the classifier with the least Brier score wins, and of several settings the one with
  /// the best `standing` on samples with uniformly drawn shares. Of classifiers within 2% of the
  /// best, the first is taken.
  [[nodiscard]] CandidateIndex choose(const Items& items) const;

  /// The scores of a choice, and those of the baseline's PCC, or for labels its CC.
  [[nodiscard]] SampleScores rehearse_choice(const CandidateIndex& choice,
                                             const Rehearsal& on) const;
  [[nodiscard]] SampleScores rehearse_baseline(const Rehearsal& on) const;
  [[nodiscard]] const Method& baseline_method() const;

  [[nodiscard]] const Strata& strata() const { return strata_; }
  [[nodiscard]] const SelectionOptions& options() const { return options_; }

 private:
  /// By setting, over the samples of all rehearsals.
  [[nodiscard]] std::vector<SampleScores> rehearse_all(int classifier,
                                                       const std::vector<Params>& settings,
                                                       const std::vector<Rehearsal>& on) const;
  [[nodiscard]] CandidateIndex choose_on_groups(const Items& items) const;
  [[nodiscard]] int best_classifier(const Items& items) const;
  [[nodiscard]] int best_setting(int classifier, const Items& items) const;

  const Candidates& candidates_;
  const Strata& strata_;
  SelectionOptions options_;
  std::vector<OutOfFold> scored_;     ///< By classifier, and then the baseline if it is not one.
  int baseline_ = 0;                  ///< Its position there.
  std::vector<Vector> brier_scores_;  ///< By classifier and item.
};

/// The size of artificial samples.
inline constexpr int kRehearsalSampleSize = 500;

/// Fewer with many classes, as the time of `bayes` grows with their cube.
inline int affordable_samples(int wanted, int classes) {
  return std::max(std::min(200 * wanted / (classes * classes), wanted), (wanted + 9) / 10);
}

}  // namespace ordq
