#pragma once

#include "experiment/task.hpp"
#include "measure/intervals.hpp"
#include "measure/statistics.hpp"

namespace ordq {

/// Work whose inputs are in the ledger.
struct ReadyWork {
  struct Fitting {
    int repeat;
    int fit;
  };
  struct Evaluation {
    int repeat;
    int trial;
    Stage stage;
    Items blocks;
  };
  std::vector<Fitting> fits;
  std::vector<Evaluation> evaluations;
};

struct StageProgress {
  bool opened = false;
  int blocks_left = 0;

  [[nodiscard]] bool finished() const { return opened && blocks_left == 0; }
};

struct TrialState {
  StageProgress validation{};
  StageProgress test{};
  std::optional<std::string> failure{};
  std::vector<Summary> errors{};  ///< On the validation samples, by protocol and then by measure.
  std::vector<std::optional<IntervalScore>> intervals{};  ///< By protocol.
  std::int64_t unconverged = 0;

  StageProgress& progress(Stage stage) { return stage == Stage::kValidation ? validation : test; }
};

/// What a study still needs, given a ledger: fits, then the validation of each trial, then the
/// test of each winner. It reads all outcomes from the ledger, so a resumed run takes the same
/// path as a fresh one.
class Plan {
 public:
  /// Whether work that failed in an earlier run is tried again.
  enum class OldFailures : std::uint8_t { kRetry, kKeep };

  Plan(const Study& study, const Ledger& ledger, OldFailures old_failures = OldFailures::kRetry);

  /// The work that has become ready since the last call.
  ReadyWork take_ready() { return std::exchange(ready_, {}); }
  /// Call once the task's entries are in the ledger.
  void finish(const Task& task);
  [[nodiscard]] bool done() const { return pieces_left_ == 0; }

  [[nodiscard]] bool fitted(int repeat, int fit) const { return repeats_[repeat].fitted[fit]; }
  [[nodiscard]] const TrialState& trial(int repeat, int trial) const {
    return repeats_[repeat].trials[trial];
  }
  [[nodiscard]] bool validated(int repeat, int row) const {
    return repeats_[repeat].trials_left[row] == 0;
  }
  /// The row's trial of the best `standing` in validation, the first on a tie; -1 if all failed.
  /// `protocol` and `selection` are positions in the job's lists.
  [[nodiscard]] int winner(int repeat, int row, int protocol, int selection) const;

 private:
  struct RepeatState {
    std::vector<bool> fitted;
    std::vector<int> fits_left;    ///< By model.
    std::vector<int> trials_left;  ///< By row.
    std::vector<TrialState> trials;
    std::vector<Items> models_of_fit;
    std::vector<Items> protocol_samples;  ///< Of validation.
  };

  [[nodiscard]] bool is_missing(const Key& key) const;
  void add_repeat(const Repeat& repeat);
  void settle_fit(int repeat, int fit);
  void open(int repeat, int trial, Stage stage);
  void settle(int repeat, int trial, Stage stage);
  void summarise_validation(int repeat, int trial);
  void conclude_validation(int repeat, int trial);
  void test_winners(int repeat, int row);

  const Study& study_;
  const Ledger& ledger_;
  OldFailures old_failures_;
  std::vector<Items> trials_of_model_;
  std::vector<Items> rows_of_trial_;
  std::vector<RepeatState> repeats_;
  ReadyWork ready_;
  std::int64_t pieces_left_ = 0;
};

/// The `values` of all blocks of a trial, a row per sample.
struct TrialValues {
  Matrix values;
  std::int64_t unconverged = 0;
};
TrialValues read_values(const Ledger& ledger, const SampleSet& samples, const Trial& trial);

}  // namespace ordq
