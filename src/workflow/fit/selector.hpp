#pragma once

#include "engine/local_engine.hpp"
#include "workflow/fit/candidates.hpp"
#include "workflow/fit/rehearsal.hpp"
#include "workflow/model_tasks.hpp"
#include "workflow/selection.hpp"

namespace ordq {

struct SelectionOptions {
  bool ordered;
  Key seed;
};

/// Scores every row of a pool out of fold by each candidate classifier. It can then make its choice
/// on any part of the rows, so that the others can judge that choice. A candidate that fails is
/// left out.
class Selector {
 public:
  /// Keeps references to the first two. Throws std::runtime_error if every classifier fails.
  Selector(LocalEngine& engine, const Candidates& candidates, const Training& training,
           const SelectionOptions& options);

  /// A trial of the candidates' grid.
  ///
  /// The classifier with the least Brier score wins, and of several settings the
  /// `best_trial` on samples with uniformly drawn shares. Of classifiers within 2% of the best, the
  /// first is taken.
  int choose(const Items& items, std::string_view phase);

  /// A trial, and the rehearsals on whose samples to validate it.
  struct Request {
    int trial;
    std::span<const RehearsalTasks> rehearsals;
  };
  /// For each, the `TrialValues` of all those samples; empty if the trial failed.
  std::vector<Matrix> validate(std::span<const Request> requests, std::string_view phase);

  [[nodiscard]] const Candidates& candidates() const { return candidates_; }
  [[nodiscard]] const Strata& strata() const { return pool_->strata(); }
  [[nodiscard]] const SelectionOptions& options() const { return options_; }
  /// The first is the one that chooses.
  [[nodiscard]] const std::vector<Measure>& measures() const { return measures_; }
  /// A warning for each classifier or trial that has failed.
  [[nodiscard]] Notices failures() const;

 private:
  /// A classifier that did not fail, with its trials.
  struct Contender {
    Items trials{};
    Vector brier_scores{};  ///< By item; empty if it has no rival.
  };

  void score_out_of_fold(const Training& training);
  std::vector<Matrix> validate_on(const Items& trials, const std::vector<Rehearsal>& rehearsals,
                                  std::string_view phase);
  int best_setting(const Items& trials, const Items& items, std::string_view phase);

  LocalEngine& engine_;
  const Candidates& candidates_;
  std::shared_ptr<const TrainingPool> pool_;
  SelectionOptions options_;
  std::vector<Measure> measures_;
  std::map<Key, TaskPtr> out_of_fold_;  ///< By the key of the classifier.
  std::vector<Contender> contenders_;
  std::map<Key, std::pair<int, std::string>> failures_;  ///< By classifier: a trial, and the cause.
};

/// The size of artificial samples.
inline constexpr int kRehearsalSampleSize = 500;

/// Fewer with many classes, as the time of `bayes` grows with their cube.
inline int affordable_samples(int wanted, int classes) {
  return std::max(std::min(200 * wanted / (classes * classes), wanted), (wanted + 9) / 10);
}

}  // namespace ordq
