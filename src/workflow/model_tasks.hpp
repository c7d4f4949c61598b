#pragma once

// The tasks that fit a model, and that score items with it.

#include "classify/model.hpp"
#include "workflow/task_context.hpp"

namespace ordq {

/// A training pool, as tasks see it.
struct Training {
  Key key;  ///< Of all that the pool and its features depend on.
  std::shared_ptr<const TrainingPool> pool;
  TaskPtr features;  ///< Gives `Features`.
  Index numbers_per_item;
  TaskContext context{};
};

/// The scores of a pool, or those of each of a block's sample files.
struct ScoredPools {
  std::vector<Scores> pools{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & pools;
  }
};

Key key_of_fit(const Key& training, const FitSpec& fit);

/// One for each single fit; each gives a `Record`. `method` is the row that it serves.
std::vector<TaskPtr> fit_tasks(const Training& training, const FitSpec& fit,
                               const std::string& method = "");

class ModelTasks {
 public:
  /// `fits` has the `fit_tasks` of each of the model's fits.
  ModelTasks(const Training& training, const ModelSpec& model,
             const std::vector<std::vector<TaskPtr>>& fits, const std::string& method);
  ModelTasks(const Training& training, const ModelSpec& model);

  [[nodiscard]] const std::vector<TaskPtr>& single_fits() const { return single_fits_; }
  /// Gives the `Labelled` set.
  [[nodiscard]] const TaskPtr& labelled() const { return labelled_; }
  /// These give `ScoredPools`, from a task that gives `Features`, or from those of
  /// `features_of_files`.
  [[nodiscard]] TaskPtr scores_of_pool(const TaskPtr& features, int items) const;
  [[nodiscard]] TaskPtr scores_of_files(std::vector<TaskPtr> files, int items) const;

 private:
  [[nodiscard]] TaskPtr scoring(const Operation& operation, std::vector<TaskPtr> inputs,
                                int items) const;

  Key key_;
  TaskArray scoring_;  ///< Without its operation, and with the cost of one item.
  std::vector<TaskPtr> single_fits_;
  std::vector<TaskPtr> scorer_inputs_;
  TaskPtr labelled_;
};

/// The state of each of these fits, from the results of their single fits.
std::vector<Record> fit_states(std::span<const FitSpec> fits, int classes, Inputs single_fits);

/// Those of the tasks above.
std::vector<const Operation*> model_operations();

}  // namespace ordq
