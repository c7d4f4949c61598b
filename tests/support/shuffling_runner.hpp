#pragma once

#include <set>

#include "engine/scheduler.hpp"
#include "engine/wire.hpp"
#include "engine/worker_pool.hpp"
#include "support/support.hpp"

namespace ordq::testing {

/// Does real work on ranks that share no memory, as all passes through the wire format. It ends
/// bundles in a random order, and checks that no saved task is done twice.
class ShufflingRunner final : public Runner {
 public:
  ShufflingRunner(std::vector<const Operation*> operations, std::vector<int> threads,
                  std::uint64_t seed = 0)
      : received(threads.size()),
        operations_(std::move(operations)),
        threads_(std::move(threads)),
        rng_(seed),
        ranks_(threads_.size()) {}

  [[nodiscard]] std::vector<int> threads_per_rank() const override { return threads_; }

  void start(int rank, Bundle bundle) override {
    for (const Bundle::Input& input : bundle.inputs) {
      if (!input.data.empty()) received[rank].push_back(input.key);
    }
    std::vector<Call> calls = bundle.calls;
    running_.push_back(
        {.rank = rank,
         .calls = std::move(calls),
         .work = ranks_[rank].accept(unpack_bundle(pack_bundle(std::move(bundle)), operations_))});
    CHECK(std::ranges::count(running_, rank, &Started::rank) <= threads_[rank]);
  }

  std::optional<BundleReport> wait() override {
    if (running_.empty()) throw std::logic_error("the scheduler waits for nothing");
    std::swap(running_[rng_.below(count_of(running_))], running_.back());
    const Started next = std::move(running_.back());
    running_.pop_back();
    BundleReport report = unpack_report(pack_report(next.work()));
    for (int i = 0; const Call& call : next.calls) {
      if (!call.keeps) CHECK(done.insert(call.key).second);
      if (failing.contains(call.key)) report.outcomes[i] = {.failure = "sabotage"};
      ++i;
    }
    return report;
  }

  /// Until the graph is done, or this many bundles are.
  void work_through(TaskGraph& graph, int most_bundles = std::numeric_limits<int>::max()) {
    Scheduler scheduler(graph, *this);
    while (!graph.done() && scheduler.finished_bundles() < most_bundles) {
      scheduler.dispatch();
      scheduler.collect();
    }
  }

  std::set<Key> failing;
  std::set<Key> done;                      ///< The saved tasks.
  std::vector<std::vector<Key>> received;  ///< The inputs that each rank was sent.

 private:
  struct Started {
    int rank;
    std::vector<Call> calls;
    std::function<BundleReport()> work;
  };
  std::vector<const Operation*> operations_;
  std::vector<int> threads_;
  Rng rng_;
  std::vector<Executor> ranks_;
  std::vector<Started> running_;
};

}  // namespace ordq::testing
