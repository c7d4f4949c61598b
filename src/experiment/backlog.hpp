#pragma once

#include <deque>
#include <set>

#include "experiment/forecast.hpp"

namespace ordq {

/// Ready work, and the policy that bundles it into tasks. Fits go first, the longest first. Then a
/// rank stays with a model that it holds, or else takes the one with most work per busy thread.
class Backlog {
 public:
  // Tasks shrink as the work runs out, so that all threads end together. Below the shortest,
  // messages would take a notable share; the longest bounds what an interruption loses.
  static constexpr double kShortestTask = 0.02;
  static constexpr double kLongestTask = 0.25;
  static constexpr int kTasksPerThread = 4;

  Backlog(const Study& study, const Forecast& forecast, const std::vector<int>& threads_per_rank);

  void add(const ReadyWork& work);
  [[nodiscard]] bool empty() const { return fits_.empty() && ranking_.empty(); }

  struct Assignment {
    Task task;
    bool needs_model = false;  ///< Whether the rank must be sent the model's fits.
  };
  /// The next task for an idle thread of this rank. The backlog must not be empty.
  Assignment take(int rank);
  void finish(int rank, const Task& task);

 private:
  using BatchName = std::tuple<int, int, Stage>;  ///< Repeat, model and stage.
  using Priority = std::tuple<int, double, BatchName>;

  struct Waiting {
    Unit unit;
    double seconds;
  };
  /// The units that need one model on one pool.
  struct Batch {
    std::deque<Waiting> units{};
    double seconds = 0;
    int running = 0;
  };
  struct Slot {
    BatchName batch;
    bool loaded = false;
  };

  [[nodiscard]] Priority priority(const BatchName& name) const;
  /// Changes a batch and keeps the ranking true.
  template <class Change>
  void update(const BatchName& name, const Change& change);
  [[nodiscard]] BatchName choose_batch(int rank) const;
  std::vector<Unit> bundle(Batch& batch);

  const Study& study_;
  const Forecast& forecast_;
  int threads_;
  std::set<std::tuple<int, double, int>> fits_;  ///< Repeat, minus the seconds, and the fit.
  std::map<BatchName, Batch> batches_;
  std::set<Priority> ranking_;
  double waiting_seconds_ = 0;
  std::vector<std::vector<Slot>> slots_;  ///< What each rank holds.
};

}  // namespace ordq
