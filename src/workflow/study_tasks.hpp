#pragma once

#include "workflow/encoding_tasks.hpp"
#include "workflow/evaluation.hpp"
#include "workflow/fit_tasks.hpp"
#include "workflow/imported.hpp"
#include "workflow/model_tasks.hpp"
#include "workflow/sample_files.hpp"

namespace ordq {

/// A study, and what its tasks read. A plan that is not run needs only the first.
struct StudyInputs {
  std::shared_ptr<const Study> study;
  std::shared_ptr<const Dataset> data{};
  std::shared_ptr<SampleFiles> files{};
  std::shared_ptr<const Imports> imports{};
  std::shared_ptr<const TextBlocks> texts{};  ///< If a pretrained encoder is to read them.
};

/// Makes the tasks of one repeat of a study, on the rows that are fitted for one stage.
class RepeatTasks {
 public:
  RepeatTasks(StudyInputs inputs, int repeat, Stage stage, int group);

  [[nodiscard]] const std::vector<Key>& single_fits() const { return single_fits_; }
  [[nodiscard]] const std::vector<TaskPtr>& embeddings() const { return encoding_.embeddings; }
  /// One for each block of the stage; none for an imported trial.
  std::vector<TaskPtr> evaluation(int trial, Stage stage);

 private:
  void add_models(const Fitting& fitting, const TaskPtr& features);
  /// If some trial needs it.
  void add_saved_fit(bool use_groups);
  /// The inputs of `features_of_files`.
  const std::vector<TaskPtr>& file_inputs(Stage stage, int block);
  TaskPtr scores(int model, Stage stage, int block);
  /// Those of all blocks in one.
  TaskPtr joined_scores(int model, Stage stage, std::string_view purpose);
  void add_plugin_inputs(const Trial& trial, ScoredSamples& on);

  StudyInputs inputs_;
  const Repeat* repeat_;
  const Fitting* fitting_;
  TaskContext context_;
  EncodingTasks encoding_;
  Names method_of_trial_;
  std::vector<Key> single_fits_;
  std::map<int, ModelTasks> models_;
  std::map<bool, TaskPtr> saved_fits_;  ///< By `use_groups`.
  std::map<std::tuple<int, Stage, int>, TaskPtr> scores_;
  std::map<std::pair<Stage, int>, std::vector<TaskPtr>> file_inputs_;
};

/// Those of all tasks of a study.
const std::vector<const Operation*>& study_operations();

}  // namespace ordq
