#include "experiment/scheduler.hpp"

#include <set>

#include "experiment/crew.hpp"
#include "experiment/executor.hpp"
#include "experiment/tally.hpp"
#include "store/result_builder.hpp"
#include "support/support.hpp"

namespace ordq::testing {
namespace {

constexpr std::string_view kSmallJob = R"(
data = { generator = "friedman", rows = 900, label = "Y", cuts = [10, 14, 18] }
samples = { size = 30, validation = 60, test = 110, protocols = ["app", "app-oq"] }
select.measure = ["nmd", "rae"]
classifiers.lr.C = [0.001, 1]
classifiers.tree.max_depth = 3
methods.cc = {}
methods.pacc.folds = 3
methods.oqt = {}
methods.arc = {}
methods.o-sld.factor = [0.1, 0]
)";

struct SmallStudy {
  explicit SmallStudy(const Names& overrides = {}) {
    const Job job = parse_job(kSmallJob, "small.toml", overrides);
    Notices notices;
    data = std::make_shared<Dataset>(load_dataset(job.data, job.seed_key(), job.places, notices));
    study = std::make_shared<Study>(make_study(job, data->outline));
  }
  std::shared_ptr<const Dataset> data;
  std::shared_ptr<const Study> study;
};

/// Does real work, but ends tasks in a random order, and fails those that `sabotage` picks.
class ShufflingRunner final : public Runner {
 public:
  ShufflingRunner(const SmallStudy& small, std::vector<int> threads, std::uint64_t seed)
      : threads_(std::move(threads)), rng_(seed) {
    for (std::size_t i = 0; i < threads_.size(); ++i)
      ranks_.push_back(std::make_unique<Executor>(small.study, small.data));
  }

  [[nodiscard]] std::vector<int> threads_per_rank() const override { return threads_; }

  void start(int rank, Task task) override {
    running_.push_back({.rank = rank, .task = task, .work = ranks_[rank]->accept(task)});
    CHECK(std::ranges::count(running_, rank, &Started::rank) <= threads_[rank]);
  }

  std::optional<Outcome> wait() override {
    if (running_.empty()) throw std::logic_error("the scheduler waits for nothing");
    std::swap(running_[rng_.below(count_of(running_))], running_.back());
    const Started next = std::move(running_.back());
    running_.pop_back();
    Outcome outcome = next.work();
    for (int i = 0; i < count_of(outcome.entries); ++i) {
      Entry& entry = outcome.entries[i];
      CHECK(done.insert(entry.key).second);
      if (next.task.stage == Stage::kTest) tested.insert(next.task.units[i].trial);
      if (sabotage && sabotage(next.task, i))
        entry = {.key = entry.key, .failed = true, .payload = "sabotage"};
    }
    return outcome;
  }

  std::function<bool(const Task&, int entry)> sabotage;
  std::set<Key> done;
  std::set<int> tested;

 private:
  struct Started {
    int rank;
    Task task;
    std::function<Outcome()> work;
  };
  std::vector<int> threads_;
  Rng rng_;
  std::vector<std::unique_ptr<Executor>> ranks_;
  std::vector<Started> running_;
};

class CrewRunner final : public Runner {
 public:
  explicit CrewRunner(const SmallStudy& small) : crew_(small.study, small.data, kThreads) {}

  [[nodiscard]] std::vector<int> threads_per_rank() const override { return {kThreads}; }
  void start(int /*rank*/, Task task) override { crew_.submit(std::move(task)); }
  std::optional<Outcome> wait() override { return crew_.wait(0.1); }

 private:
  static constexpr int kThreads = 6;
  Crew crew_;
};

Plan work_through(const Study& study, Ledger& ledger, Runner& runner, int most_tasks = 1'000'000) {
  Plan plan(study, ledger);
  Scheduler scheduler(study, plan, ledger, runner);
  while (!plan.done() && scheduler.finished_tasks() < most_tasks) {
    scheduler.dispatch();
    scheduler.collect();
  }
  return plan;
}

/// A hash of the finished result, without the log of tasks.
Key finish(const SmallStudy& small, Ledger& ledger, Runner& runner) {
  const Record result =
      build_result(*small.study, work_through(*small.study, ledger, runner), ledger, {});
  Record kept;
  for (const auto& [path, array] : result.arrays()) {
    if (!path.starts_with("tasks/")) kept.set(path, array);
  }
  return Key().with(pack(kept));
}

Key finish_afresh(const SmallStudy& small) {
  MemoryLedger ledger;
  ShufflingRunner runner(small, {1}, 0);
  return finish(small, ledger, runner);
}

}  // namespace

TEST_CASE("the result does not depend on ranks, the order of tasks or an interruption") {
  const SmallStudy small({"repeats=2"});
  const Key expected = finish_afresh(small);
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    MemoryLedger ledger;
    ShufflingRunner first(small, {2, 1, 3}, seed);
    CHECK_FALSE(work_through(*small.study, ledger, first, 20 * static_cast<int>(seed)).done());
    ShufflingRunner second(small, std::vector(7, 1), seed);
    second.done = first.done;  // The runner checks that nothing is done twice.
    CHECK(finish(small, ledger, second) == expected);
  }
}

TEST_CASE("only winners see test samples, and methods share their fits") {
  const SmallStudy small;
  MemoryLedger ledger;
  ShufflingRunner runner(small, {2, 2}, 0);
  const Plan plan = work_through(*small.study, ledger, runner);
  std::set<int> winners;
  for (int row = 0; row < 5; ++row) {
    for (int choice = 0; choice < 4; ++choice)
      winners.insert(plan.winner(0, row, choice / 2, choice % 2));
  }
  CHECK(runner.tested == winners);
  // Each classifier: the whole pool, three folds, OQT's three thresholds, and ARC's two lower
  // nodes.
  CHECK(small.study->repeats[0].fits.size() == 3 * 9);
}

TEST_CASE("a study grows by the new work alone, and other settings reuse nothing stale") {
  const SmallStudy small;
  MemoryLedger ledger;
  ShufflingRunner first(small, {1}, 0);
  finish(small, ledger, first);
  for (const char* change :
       {"methods.pcc={}", "classifiers.lr.C=[10, 0.001, 1]", "samples.test=200", "samples.size=31",
        "seed=2", "data.rows=901", "data.train=400", "data.standardize=false",
        "samples.min_per_class=2"}) {
    CAPTURE(std::string(change));
    const SmallStudy changed({change});
    MemoryLedger copy = ledger;
    ShufflingRunner runner(changed, {1, 1}, 0);
    runner.done = first.done;
    CHECK(finish(changed, copy, runner) == finish_afresh(changed));
  }
}

TEST_CASE("a failed trial cannot win, the next best takes over, and a rerun tries it again") {
  const SmallStudy small;
  const Study& study = *small.study;
  MemoryLedger clean;
  ShufflingRunner honest(small, {1}, 0);
  const int best = work_through(study, clean, honest).winner(0, 0, 0, 0);
  const int its_fit = study.repeats[0].fits_of_model[study.grid.trials[best].model].front();
  for (const std::string phase : {"fitting", "validation", "testing"}) {
    MemoryLedger ledger;
    ShufflingRunner runner(small, {3}, 1);
    runner.sabotage = [&](const Task& task, int entry) {
      if (task.is_fit()) return phase == "fitting" && task.fit == its_fit;
      return phase == (task.stage == Stage::kTest ? "testing" : "validation") &&
             task.units[entry].trial == best;
    };
    const Plan plan = work_through(study, ledger, runner);
    CHECK(plan.trial(0, best).failure.value_or("") == phase + " failed: sabotage");
    const int successor = plan.winner(0, 0, 0, 0);
    CHECK((successor >= 0 && successor != best));
    CHECK(tally_of(study, plan).tested.complete());
    CHECK(Plan(study, ledger, Plan::OldFailures::kKeep).done());
    ShufflingRunner again(small, {1}, 0);
    CHECK(finish(small, ledger, again) == finish_afresh(small));
  }
}

TEST_CASE("of equal trials the first in the grid wins") {
  const SmallStudy small({"methods.sld={ max_iter = [5000, 4000], classifiers = 'tree' }"});
  MemoryLedger ledger;
  ShufflingRunner runner(small, {4}, 2);
  const Plan plan = work_through(*small.study, ledger, runner);
  const Items& trials = small.study->grid.rows.back().trials;
  CHECK(plan.trial(0, trials[0]).errors[0].mean == plan.trial(0, trials[1]).errors[0].mean);
  CHECK(plan.winner(0, 5, 0, 0) == trials[0]);
}

TEST_CASE("threads that share a rank's models and samples give the result of one") {
  const SmallStudy small({"methods.hdy.folds=3", "methods.bayes.classifiers=lr"});
  MemoryLedger ledger;
  CrewRunner runner(small);
  CHECK(finish(small, ledger, runner) == finish_afresh(small));
}

}  // namespace ordq::testing
