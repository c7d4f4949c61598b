#include "engine/worker_pool.hpp"
#include "features/transformer.hpp"
#include "store/result_builder.hpp"
#include "support/shuffling_runner.hpp"
#include "workflow/progress.hpp"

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

using SmallStudies = std::vector<StudyInputs>;

StudyInputs small_study(const Names& overrides = {}) {
  const Job job = parse_job(kSmallJob, "small.toml", overrides);
  Notices notices;
  const auto data =
      std::make_shared<Dataset>(load_dataset(job.data, job.seed_key(), job.places, notices));
  return {.study = std::make_shared<Study>(make_study(job, data->info)), .data = data};
}

ShufflingRunner ranks_with(std::vector<int> threads, std::uint64_t seed = 0) {
  return {study_operations(), std::move(threads), seed};
}

struct Planned {
  Planned(const SmallStudies& studies, ResultStore& store,
          TaskGraph::OldFailures old_failures = TaskGraph::OldFailures::kRetry)
      : graph(store, old_failures), plans(plan_studies(studies, graph)) {}

  /// A hash of each finished result, without the logs of tasks.
  [[nodiscard]] std::vector<Key> hashes() const {
    return column_of<std::vector<Key>>(build_results(plans, {}), [](Record result) {
      result.take("tasks");
      result.take("preparation");
      return Key().with(pack(result));
    });
  }

  TaskGraph graph;
  Plans plans;
};

std::vector<Key> finish(const SmallStudies& studies, ResultStore& store, ShufflingRunner& runner) {
  Planned planned(studies, store);
  runner.work_through(planned.graph);
  return planned.hashes();
}

std::vector<Key> finish_afresh(const StudyInputs& study) {
  MemoryStore store;
  ShufflingRunner runner = ranks_with({1});
  return finish({study}, store, runner);
}

Key first_block_of(const Study& study, int trial, Stage stage) {
  return study.repeats[0].samples(stage).outcome_key(study.grid.trials[trial].key, 0);
}

}  // namespace

TEST_CASE("the result does not depend on ranks, the order of tasks or an interruption") {
  const StudyInputs small = small_study({"repeats=2"});
  const std::vector<Key> expected = finish_afresh(small);
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    MemoryStore store;
    ShufflingRunner first = ranks_with({2, 1, 3}, seed);
    Planned interrupted({small}, store);
    first.work_through(interrupted.graph, 30 * static_cast<int>(seed));
    CHECK_FALSE(interrupted.graph.done());
    ShufflingRunner second = ranks_with(std::vector(7, 1), seed);
    second.done = first.done;
    CHECK(finish({small}, store, second) == expected);
  }
}

TEST_CASE("only winners see test samples, methods share their fits, and a pool is encoded once") {
  const StudyInputs small = small_study();
  MemoryStore store;
  Planned planned({small}, store);
  ShufflingRunner runner = ranks_with({2, 2});
  runner.work_through(planned.graph);
  std::set<int> winners;
  for (int row = 0; row < 5; ++row) {
    for (int choice = 0; choice < 4; ++choice)
      winners.insert(planned.plans[0].winner(0, row, choice / 2, choice % 2));
  }
  for (int trial = 0; trial < count_of(small.study->grid.trials); ++trial)
    CHECK(runner.done.contains(first_block_of(*small.study, trial, Stage::kTest)) ==
          winners.contains(trial));
  // Each classifier: the whole pool, three folds, OQT's three thresholds, and ARC's two lower
  // nodes.
  CHECK(small.study->repeats[0].fittings.test->fits.size() == 3 * 9);
  const Record result = build_results(planned.plans, {}).front();
  CHECK(std::ranges::count(result.texts("preparation/kind"), "encode") ==
        1 + 3);  // The encoder, and each pool.
}

TEST_CASE("a study grows by the new work alone, and other settings reuse nothing stale") {
  MemoryStore store;
  ShufflingRunner first = ranks_with({1});
  finish({small_study()}, store, first);
  for (const char* change :
       {"methods.pcc={}", "classifiers.lr.C=[10, 0.001, 1]", "samples.test=200", "samples.size=31",
        "seed=2", "data.rows=901", "data.train=400", "data.standardize=false",
        "samples.min_per_class=2"}) {
    CAPTURE(std::string(change));
    const StudyInputs changed = small_study({change});
    MemoryStore copy = store;
    ShufflingRunner runner = ranks_with({1, 1});
    runner.done = first.done;
    CHECK(finish({changed}, copy, runner) == finish_afresh(changed));
  }
}

TEST_CASE("a data set gives the same result beside another, which adds only its own work") {
  const SmallStudies both{small_study({"name=other", "data.rows=700"}), small_study()};
  MemoryStore store;
  ShufflingRunner first = ranks_with({1});
  const Key alone = finish({both[1]}, store, first).front();
  ShufflingRunner second = ranks_with({2, 1}, 1);
  second.done = first.done;
  CHECK(finish(both, store, second) == std::vector{finish_afresh(both[0]).front(), alone});
}

TEST_CASE("a failed trial cannot win, the next best takes over, and a rerun tries it again") {
  const StudyInputs small = small_study();
  const Study& study = *small.study;
  MemoryStore clean;
  Planned honest({small}, clean);
  ranks_with({1}).work_through(honest.graph);
  const int best = honest.plans[0].winner(0, 0, 0, 0);
  const Fitting& fitting = *study.repeats[0].fittings.validation;
  const FitSpec& its_fit =
      fitting.fits[fitting.fits_of_model.at(study.grid.trials[best].model).front()];
  for (const auto& [phase, task] :
       std::map<std::string, Key>{{"fitting", key_of_fit(fitting.key, its_fit).with(0)},
                                  {"validation", first_block_of(study, best, Stage::kValidation)},
                                  {"testing", first_block_of(study, best, Stage::kTest)}}) {
    MemoryStore store;
    Planned planned({small}, store);
    ShufflingRunner runner = ranks_with({3}, 1);
    runner.failing = {task};
    runner.work_through(planned.graph);
    CHECK(planned.plans[0].trial(0, best).failure.value_or("") == phase + " failed: sabotage");
    const int successor = planned.plans[0].winner(0, 0, 0, 0);
    CHECK((successor >= 0 && successor != best));
    CHECK(progress_of(planned.plans).tested.complete());
    CHECK(Planned({small}, store, TaskGraph::OldFailures::kKeep).graph.done());
    ShufflingRunner again = ranks_with({1});
    CHECK(finish({small}, store, again) == honest.hashes());
  }
}

TEST_CASE("of equal trials the first in the grid wins") {
  const StudyInputs small =
      small_study({"methods.sld={ max_iter = [5000, 4000], classifiers = 'tree' }"});
  MemoryStore store;
  Planned planned({small}, store);
  ranks_with({4}, 2).work_through(planned.graph);
  const Plan& plan = planned.plans[0];
  const Items& trials = small.study->grid.rows.back().trials;
  CHECK(plan.trial(0, trials[0]).validation[0].errors[0].mean ==
        plan.trial(0, trials[1]).validation[0].errors[0].mean);
  CHECK(plan.winner(0, 5, 0, 0) == trials[0]);
}

TEST_CASE("threads that share a rank's models and samples give the result of one") {
  const StudyInputs small = small_study({"methods.hdy.folds=3", "methods.bayes.classifiers=lr"});
  MemoryStore store;
  Planned planned({small}, store);
  WorkerPool pool(6);
  for (Scheduler scheduler(planned.graph, pool); !planned.graph.done(); scheduler.collect())
    scheduler.dispatch();
  CHECK(planned.hashes() == finish_afresh(small));
}

TEST_CASE("a new revision of any part redoes the work that depends on it, and no other") {
  MemoryStore store;
  ShufflingRunner runner = ranks_with({1});
  finish({small_study()}, store, runner);
  const auto left_after_raising = [&](const int& revision) {
    auto& raised = const_cast<int&>(revision);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
    ++raised;
    const Progress progress = progress_of(Planned({small_study()}, store).plans);
    --raised;
    return std::pair(progress.fits.left(), progress.validated.left());
  };
  using Left = std::pair<std::int64_t, std::int64_t>;
  CHECK(left_after_raising(method_named("sld").revision) == Left(0, 0));
  CHECK(left_after_raising(method_named("pacc").revision) == Left(0, 3));
  CHECK(left_after_raising(classifier_named("lr").revision) == Left(2 * 9, 2 * 6));
  CHECK(left_after_raising(all_transformers().front().revision).second == 3 * 6);
}

}  // namespace ordq::testing
