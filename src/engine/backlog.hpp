#pragma once

#include <deque>
#include <set>

#include "engine/cost_model.hpp"

namespace ordq {

/// Ready tasks, and the policy that bundles them and gives them to ranks.
///
/// Tasks that may share a bundle or a streamed source wait in one queue, and the first bundle of a
/// queue on a rank pays for a setup. So a rank goes on with a queue that it has served. Otherwise
/// it starts a queue, in its own group if it can, because it holds that group's data. Only then
/// does it join a queue that others serve, the one with most work for each of them.
class Backlog {
 public:
  // Bundles shrink as the work runs out, so that all threads end together. Below the shortest,
  // messages would take a notable share; the longest bounds what an interruption loses.
  static constexpr double kShortestBundle = 0.02;
  static constexpr double kLongestBundle = 0.25;
  static constexpr int kBundlesPerThread = 4;

  Backlog(const CostModel& costs, const std::vector<int>& threads_per_rank);

  void add(const std::vector<TaskPtr>& tasks);
  [[nodiscard]] bool empty() const { return ranking_.empty(); }

  struct Assignment {
    Key queue;
    std::vector<TaskPtr> tasks{};
  };
  /// The next bundle for an idle thread of this rank. The backlog must not be empty.
  Assignment take(int rank);
  /// Whether further tasks wait in the queue of an assignment that has not finished.
  [[nodiscard]] bool has_more(const Assignment& assignment) const {
    return !queues_.at(assignment.queue).tasks.empty();
  }
  void finish(int rank, const Assignment& assignment);

 private:
  struct Waiting {
    TaskPtr task;
    double seconds;
  };

  struct Priority {
    bool started = false;
    int group = 0;
    int minus_urgency = std::numeric_limits<int>::min();
    double minus_seconds = 0;
    std::int64_t arrival = 0;
    Key queue{};

    auto operator<=>(const Priority&) const = default;
  };

  struct Queue {
    std::deque<Waiting> tasks{};
    double seconds = 0;
    int running = 0;
    bool started = false;
    bool sorted = false;
    std::int64_t arrival = 0;
    std::optional<Priority> priority{};  ///< Its entry in the ranking.
  };

  struct RankState {
    std::vector<Key> served{};
    int group = 0;
  };

  /// Call after each change to a queue.
  void rerank(const Key& name);
  Key choose_queue(RankState& rank) const;

  const CostModel& costs_;
  int threads_;
  std::unordered_map<Key, Queue> queues_;
  std::set<Priority> ranking_;  ///< Of the queues that have tasks.
  std::vector<RankState> ranks_;
  std::int64_t arrivals_ = 0;
};

}  // namespace ordq
