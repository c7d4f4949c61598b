#include "workflow/pilot.hpp"

#include <cmath>
#include <ctime>
#include <numbers>

#include "engine/scheduler.hpp"
#include "engine/worker_pool.hpp"

namespace ordq {
namespace {

// A pilot goes on in rounds until it has reached one of these.
constexpr int kMostRounds = 8;
constexpr double kEnoughSeconds = 10;

/// Rank 0's time for one task, about as `bench_scale` measures it.
constexpr double kDirectingSeconds = 1e-5;

/// A Weyl sequence, whose first few terms already spread evenly over [0, 1).
double spread(int round, double step) { return std::fmod(0.5 + round * step, 1.0); }

int trial_at(const Row& row, int round) {
  return row.trials[static_cast<int>(spread(round, std::numbers::phi) * count_of(row.trials))];
}

/// Tasks with one such key pay for one setup: the reading of their files, or their trial's.
Key setup_of(const Task& task) {
  if (const Task* files = task.streamed_input()) return files->key;
  return Key().with(reinterpret_cast<std::uintptr_t>(task.array.get()));
}

/// Measured times, by the kinds of their tasks.
class Timings {
 public:
  void add(const Task& task, const Outcome& outcome) {
    const bool is_first = set_up_.insert(setup_of(task)).second;
    const bool reads_again = !is_first && task.streamed_input() != nullptr;
    for (const std::string& kind : kinds_of(task)) {
      Sums& sums = sums_[kind];
      sums.measured += outcome.seconds - outcome.setup_seconds;
      sums.guessed += guess_of(task);
    }
    Sums& setups = sums_[setup_kind_of(task)];
    setups.measured += reads_again ? 0 : outcome.setup_seconds;
    setups.guessed += is_first ? 1 : 0;
  }

  /// Its guess, corrected by the ratio of the narrowest kind that was measured.
  [[nodiscard]] double seconds(const Task& task) const {
    for (const std::string& kind : kinds_of(task)) {
      if (const std::optional<double> ratio = ratio_of(kind)) return *ratio * guess_of(task);
    }
    return guess_of(task);
  }
  [[nodiscard]] double setup_seconds(const Task& task) const {
    return ratio_of(setup_kind_of(task)).value_or(0);
  }

 private:
  struct Sums {
    double measured = 0;
    double guessed = 0;
  };

  static double guess_of(const Task& task) { return std::max(task.array->cost, 1e-6); }
  static Names kinds_of(const Task& task) {
    const TaskArray& array = *task.array;
    const Attribution use = Attribution::of(array.tags);
    return {array.cost_family + '/' + use.kind + '/' + use.method, array.cost_family + '/',
            std::string(array.activity)};
  }
  static std::string setup_kind_of(const Task& task) {
    return task.streamed_input() != nullptr ? "reading" : "setup/" + kinds_of(task).front();
  }
  [[nodiscard]] std::optional<double> ratio_of(const std::string& kind) const {
    const auto found = sums_.find(kind);
    if (found == sums_.end()) return std::nullopt;
    return found->second.measured / found->second.guessed;
  }

  std::map<std::string, Sums> sums_;
  std::set<Key> set_up_;
};

/// The first block of one trial of each row, and of the built-in trials that share its model, since
/// those share their bundles too.
std::vector<TaskPtr> pilot_tasks(const StudyInputs& inputs, int round) {
  RepeatTasks tasks(inputs, 0, Stage::kValidation, 0);
  // Any fit would need all texts embedded, which is most of the work.
  if (!tasks.embeddings().empty()) return {tasks.embeddings().front()};
  std::vector<TaskPtr> chosen;
  const auto add = [&](int trial, Stage stage) {
    if (const std::vector<TaskPtr> blocks = tasks.evaluation(trial, stage); !blocks.empty())
      chosen.push_back(blocks.front());
  };
  const Grid& grid = inputs.study->grid;
  for (const Row& row : grid.rows) {
    if (row.trials.empty()) continue;
    const int first = trial_at(row, round);
    add(first, Stage::kTest);
    for (const int trial : row.trials) {
      const Trial& own = grid.trials[trial];
      if (trial == first || (own.model == grid.trials[first].model && !own.is_plugin()))
        add(trial, Stage::kValidation);
    }
  }
  return chosen;
}

/// Chosen in proportion to their numbers, as the large data sets take most of the time.
const StudyInputs& study_at(std::span<const StudyInputs> studies, int round) {
  auto ends = column_of<Reals>(studies, [](const StudyInputs& own) {
    return static_cast<double>(own.study->info.numbers_per_item() + 1) *
           count_of(own.study->info.labels);
  });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const double position = spread(round, std::numbers::sqrt2) * ends.back();
  return studies[std::ranges::lower_bound(ends, position) - ends.begin()];
}

/// Runs tasks on one thread, and times them.
class Pilot {
 public:
  explicit Pilot(JobInputs::CarryOn carry_on) : carry_on_(std::move(carry_on)) {}

  /// Returns false if it was stopped.
  bool run(std::span<const TaskPtr> tasks, ResultStore& store, Timings& timings) {
    kept_.insert(kept_.end(), tasks.begin(), tasks.end());
    TaskGraph graph(store);
    graph.request(tasks);
    Scheduler scheduler(graph, pool_, std::bind_front(&Timings::add, &timings));
    for (; !graph.done(); scheduler.collect()) {
      if (!carry_on_({.phase = "timing a pilot"})) return false;
      scheduler.dispatch();
    }
    return true;
  }

 private:
  JobInputs::CarryOn carry_on_;
  WorkerPool pool_{1};
  std::vector<TaskPtr> kept_;  ///< So that no later array gets the address of one of theirs.
};

/// Sums the predicted times of the tasks that are left.
class Extrapolation {
 public:
  Extrapolation(const Timings& timings, const TaskGraph& graph)
      : timings_(timings), graph_(graph) {}

  void add_repeat(const StudyInputs& inputs, const Plan& plan, int repeat) {
    const Job& job = inputs.study->job;
    RepeatTasks validating(inputs, repeat, Stage::kValidation, 0);
    RepeatTasks testing(inputs, repeat, Stage::kTest, 0);
    const int contests = count_of(job.samples.protocols) * count_of(job.selection);
    for (int number = 0; const Row& row : inputs.study->grid.rows) {
      if (has_finished(plan, repeat, number++)) continue;
      double validated = 0;
      for (const int trial : row.trials)
        validated = std::max(validated, add(validating.evaluation(trial, Stage::kValidation), 0));
      // The winners are not known yet, and one trial often wins several contests.
      const int winners = std::min(contests, count_of(row.trials)) / 2 + 1;
      for (int winner = 0; winner < winners; ++winner)
        add(testing.evaluation(trial_at(row, winner), Stage::kTest), validated);
    }
  }

  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] double longest_chain() const { return longest_chain_; }
  [[nodiscard]] int tasks() const { return count_of(ends_); }

 private:
  /// Returns when the last of them would end on unlimited workers, if none began before `start`.
  double add(std::span<const TaskPtr> tasks, double start) {
    double end = start;
    for (const TaskPtr& task : tasks) end = std::max(end, add(task, start));
    return end;
  }

  double add(const TaskPtr& task, double start) {
    if (task->array->source || graph_.has_ended(task->key)) return 0;
    if (const auto found = ends_.find(task->key); found != ends_.end()) return found->second;
    const double own = timings_.seconds(*task);
    const double setup = timings_.setup_seconds(*task);
    seconds_ += own;
    // A sample file is parsed twice: for its check, and for its scores.
    if (set_up_.try_emplace(setup_of(*task), task->array).second)
      seconds_ += task->streamed_input() != nullptr ? 2 * setup : setup;
    const double end = add(task->inputs, start) + setup + own;
    longest_chain_ = std::max(longest_chain_, end);
    return ends_[task->key] = end;
  }

  const Timings& timings_;
  const TaskGraph& graph_;
  std::unordered_map<Key, double> ends_;
  std::unordered_map<Key, std::shared_ptr<const TaskArray>> set_up_;
  double seconds_ = 0;
  double longest_chain_ = 0;
};

}  // namespace

std::optional<WorkEstimate> time_pilot(std::span<const StudyInputs> studies, const Plans& plans,
                                       const JobInputs::CarryOn& carry_on) {
  Pilot pilot(carry_on);
  Stopwatch watch;
  double start_up = 0;
  const bool has_python =
      std::ranges::any_of(studies, [](const auto& own) { return calls_python(*own.study); });
  if (has_python) {
    // Python's imports are paid once for each thread, so they must not count for any task.
    MemoryStore store;
    Timings discarded;
    if (!pilot.run(pilot_tasks(study_at(studies, 0), 0), store, discarded)) return std::nullopt;
    start_up = watch.lap();
  }
  MemoryStore store;
  Timings timings;
  const std::clock_t cpu_before = std::clock();
  for (int round = 0; round < kMostRounds && watch.seconds() < kEnoughSeconds; ++round) {
    if (!pilot.run(pilot_tasks(study_at(studies, round), round), store, timings))
      return std::nullopt;
    if (round == 0) start_up = std::max(0.0, start_up - watch.seconds());
  }
  // Tasks are timed on the clock, which runs on while others use a login node's cores. Python's CPU
  // time is not this process's, so with Python the clock has to serve.
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
  const double cpu_share = has_python ? 1 : std::min(1.0, cpu_seconds / watch.seconds());
  Extrapolation left(timings, plans.front().graph());
  for (std::size_t i = 0; i < studies.size(); ++i) {
    for (int repeat = 0; repeat < studies[i].study->job.repeats; ++repeat)
      left.add_repeat(studies[i], plans[i], repeat);
  }
  return WorkEstimate{.seconds = start_up + cpu_share * left.seconds(),
                      .serial_seconds = start_up + cpu_share * left.longest_chain() +
                                        kDirectingSeconds * left.tasks()};
}

Allocation allocation_for(const WorkEstimate& work, int threads) {
  // P workers take W / P + S seconds, so their efficiency is W / (W + P S).
  const double most = (1 / kLeastEfficiency - 1) * work.seconds / work.serial_seconds;
  const int workers = static_cast<int>(std::clamp(most, 1.0, 1e6));
  Allocation allocation{.ranks = std::max(1, workers / threads),
                        .threads = std::min(workers, threads)};
  const int used = allocation.ranks * allocation.threads;
  allocation.seconds = work.seconds / used + (used > 1 ? work.serial_seconds : 0);
  return allocation;
}

}  // namespace ordq
