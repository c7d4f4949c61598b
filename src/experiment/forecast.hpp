#pragma once

#include "experiment/plan.hpp"

namespace ordq {

/// How long work will take: rough guesses at first, corrected by what a run measures.
/// It steers the order and the bundling of tasks, and never a result.
class Forecast {
 public:
  explicit Forecast(const Study& study);

  [[nodiscard]] double fit_seconds(int repeat, int fit) const;
  [[nodiscard]] double block_seconds(int trial) const;
  void observe(const Task& task, const Outcome& outcome);

  struct Workload {
    double total = 0;
    double left = 0;
  };
  /// In seconds of one thread. Winners that are not yet known are guessed too.
  [[nodiscard]] Workload workload(const Plan& plan) const;

 private:
  /// The ratio of measured to guessed time.
  struct Correction {
    double measured = 0;
    double guessed = 0;

    void add(double measurement, double guess) {
      measured += measurement;
      guessed += guess;
    }
    [[nodiscard]] double factor() const { return guessed > 0 ? measured / guessed : 1; }
  };

  [[nodiscard]] double guess_block(int trial) const;

  const Study& study_;
  std::vector<Reals> fit_guesses_;
  std::map<const ClassifierKind*, Correction> by_classifier_;
  std::map<const Method*, Correction> by_method_;
  std::vector<Correction> by_trial_;
};

}  // namespace ordq
