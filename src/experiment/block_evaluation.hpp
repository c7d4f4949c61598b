#pragma once

#include "experiment/loaded_model.hpp"
#include "experiment/task.hpp"

namespace ordq {

/// Some trials of one model on their way through the samples of a block. Each sample is gathered
/// once for all that share an embedding. A trial that throws has failed; the others go on.
class BlockEvaluation {
 public:
  /// `prepare` makes a trial ready.
  BlockEvaluation(const Study& study, const Task& task, std::span<const Unit> units,
                  const std::function<const LoadedModel::Quantifier&(const Trial&)>& prepare);

  /// Estimates the block's next sample: these of the items that `scored` returns.
  void add_sample(const std::function<const ScoredItems&()>& scored, ItemsView items, Shares truth);

  /// Appends an entry for each unit.
  void finish(Outcome& outcome);

 private:
  struct SharedSample {
    Sample sample;
    int row = -1;
  };
  struct Progress {
    Entry entry{};
    const LoadedModel::Quantifier* quantifier = nullptr;
    SharedSample* shared = nullptr;
    bool has_intervals = false;
    Matrix values{};
    int unconverged = 0;
    double seconds = 0;
  };

  void note(const Estimate& estimate, Shares truth, Progress& progress) const;

  const Study& study_;
  bool validating_;
  std::map<const LoadedModel::Learnt*, SharedSample> samples_;
  std::vector<Progress> trials_;
  int row_ = 0;
};

}  // namespace ordq
