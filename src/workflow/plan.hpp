#pragma once

#include "engine/task_graph.hpp"
#include "workflow/selection.hpp"
#include "workflow/study_tasks.hpp"

namespace ordq {

enum class StageState : std::uint8_t { kUnasked, kPending, kEnded };

struct TrialState {
  ByStage<StageState> stages{};
  std::optional<std::string> failure{};
  std::vector<ValidationSummary> validation{};  ///< By protocol; empty unless it succeeded.
  std::int64_t unconverged = 0;
};

/// Asks a task graph for what a study needs: the validation of each trial, and once those of a row
/// have ended, the test of its winners. It must outlive the graph's work.
class Plan {
 public:
  /// Its repeats are the groups from `first_group` on.
  Plan(const StudyInputs& inputs, TaskGraph& graph, int first_group = 0);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  [[nodiscard]] const Study& study() const { return *study_; }
  [[nodiscard]] const TaskGraph& graph() const { return graph_; }
  [[nodiscard]] const std::vector<Key>& single_fits(int repeat) const {
    return repeats_[repeat].tasks.single_fits();
  }
  [[nodiscard]] const std::vector<TaskPtr>& embeddings(int repeat) const {
    return repeats_[repeat].tasks.embeddings();
  }
  [[nodiscard]] const TrialState& trial(int repeat, int trial) const {
    return repeats_[repeat].trials[trial];
  }
  [[nodiscard]] bool validated(int repeat, int row) const {
    return repeats_[repeat].trials_left[row] == 0;
  }
  /// The row's `best_trial`; -1 if it has none. `protocol` and `selection` are positions in the
  /// job's lists.
  [[nodiscard]] int winner(int repeat, int row, int protocol, int selection) const;
  /// Those of a stage that has ended without a failure.
  [[nodiscard]] TrialValues values(int repeat, int trial, Stage stage) const;
  /// A guess of the seconds for testing the winners that are not known yet.
  [[nodiscard]] double unasked_seconds() const;

 private:
  struct RepeatState {
    RepeatTasks tasks;
    std::optional<RepeatTasks> refit_tasks{};
    std::vector<int> trials_left{};  ///< By row.
    std::vector<TrialState> trials{};
    std::vector<Items> protocol_samples{};  ///< Of validation.
  };

  void ask(int repeat, int trial, Stage stage);
  void conclude(int repeat, int trial, Stage stage);
  void test_winners(int repeat, int row);

  /// By repeat; empty if the file has none of this data set.
  [[nodiscard]] std::span<const Matrix> imported(int trial) const;

  std::shared_ptr<const Study> study_;
  std::shared_ptr<const Imports> imports_;
  TaskGraph& graph_;
  std::vector<Items> rows_of_trial_;
  std::vector<RepeatState> repeats_;
};

using Plans = std::deque<Plan>;

/// A plan for each. The studies with the longest fits go first, so that none starts late.
Plans plan_studies(std::span<const StudyInputs> studies, TaskGraph& graph);

}  // namespace ordq
