#pragma once

#include "data/encoder.hpp"
#include "experiment/loaded_model.hpp"
#include "experiment/task.hpp"

namespace ordq {

/// Runs the tasks of one rank, and keeps what they share: encoded pools, models and samples.
class Executor {
 public:
  static constexpr int kRepeatsKept = 2;
  static constexpr int kSampleItemsKept = 8'000'000;

  Executor(std::shared_ptr<const Study> study, std::shared_ptr<const Dataset> data);

  /// One thread calls this, in the order in which the tasks were made. Any thread may call the
  /// result, which does the work and does not throw.
  std::function<Outcome()> accept(Task task);

 private:
  struct EncodedPools {
    Encoder encoder;
    Lazy<Features> training{};
    ByStage<Lazy<Features>> stages{};
  };
  struct Slot {
    std::vector<Bytes> fits;
    Lazy<LoadedModel> model{};
    Lazy<ScoredItems> pool{};
  };
  struct Block {
    Matrix shares;
    std::vector<Items> samples;
  };

  /// The features of a stage's pool, or without a stage those of the training pool.
  [[nodiscard]] std::shared_ptr<const Features> features(int repeat,
                                                         std::optional<Stage> stage) const;
  [[nodiscard]] const LoadedModel& model(const Task& task, const Slot& slot) const;
  [[nodiscard]] Outcome fit(const Task& task) const;
  [[nodiscard]] Outcome evaluate(const Task& task, const Slot& slot) const;
  /// These take units that share a block.
  void evaluate_drawn(const Task& task, std::span<const Unit> units, const Slot& slot,
                      Outcome& outcome) const;
  void evaluate_files(const Task& task, std::span<const Unit> units, const Slot& slot,
                      Outcome& outcome) const;

  std::shared_ptr<const Study> study_;
  std::shared_ptr<const Dataset> data_;
  std::map<int, std::shared_ptr<const Slot>> slots_;
  Memo<int, EncodedPools> pools_;
  Memo<std::tuple<int, Stage, int>, Block> blocks_;
};

}  // namespace ordq
