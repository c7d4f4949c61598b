// Simulates a job on many workers. It runs the job's first repeat and records the time of each task
// and the size of its result. Then the real plans and scheduler work through all repeats, each with
// those times, against ranks that only advance a clock. Of sample files it runs one block of each
// stage, which then stands for all blocks.
//
// Rank 0's CPU time is measured. It is assumed that
// - all cores are as fast as the recording one, however many of them are busy;
// - messages, the journal and decoding have the speeds below, also for rank 0's own threads;
// - every rank sees the sample files, on a file system that keeps up, and checks an equal share;
// - a forest divides evenly among its rank's idle threads, and no other fit uses them.
// Reading the data and writing the result are timed apart, on one thread.

#include <fmt/format.h>

#include <ctime>
#include <filesystem>
#include <set>

#include "engine/scheduler.hpp"
#include "engine/wire.hpp"
#include "engine/worker_pool.hpp"
#include "store/journal.hpp"
#include "store/result_builder.hpp"
#include "store/result_file.hpp"
#include "workflow/job_inputs.hpp"
#include "workflow/plan.hpp"

namespace ordq {
namespace {

// These are assumed. The latency includes polling.
constexpr double kLatency = 1e-3;
constexpr double kLinkBytesPerSecond = 12.5e9;  // Rank 0's, at 100 Gbit/s in each direction.
constexpr double kJournalBytesPerSecond = 2e9;
constexpr double kDecodedBytesPerSecond = 2e9;

struct Measurement {
  double seconds = 0;  ///< Without the setup.
  double setup_seconds = 0;
  std::size_t bytes = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & seconds & setup_seconds & bytes;
  }
};

/// Counts this process's CPU time, so that other work on the machine does not enter the figures.
class CpuWatch {
 public:
  double lap() {
    const std::clock_t before = std::exchange(start_, std::clock());
    return static_cast<double>(start_ - before) / CLOCKS_PER_SEC;
  }

 private:
  std::clock_t start_ = std::clock();
};

Key measurement_key(const Key& task) { return task.with("measurement"); }

/// Does the work on one thread, and adds a measurement of each task to the recording.
class Recorder final : public Runner {
 public:
  explicit Recorder(ResultStore& recording) : recording_(recording) {}

  [[nodiscard]] std::vector<int> threads_per_rank() const override {
    return pool_.threads_per_rank();
  }

  void start(int rank, Bundle bundle) override {
    tasks_ = column_of<std::vector<Key>>(bundle.calls, &Call::key);
    fresh_input_ =
        bundle.inputs.empty() || bundle.inputs[0].data.empty() ? Key() : bundle.inputs[0].key;
    watch_.lap();
    pool_.start(rank, std::move(bundle));
  }

  std::optional<BundleReport> wait() override {
    std::optional<BundleReport> report = pool_.wait();
    if (!report) return report;
    double on_clock = 0;
    for (const Outcome& outcome : report->outcomes) on_clock += outcome.seconds;
    const double share = std::min(1.0, watch_.lap() / on_clock);
    std::vector<Entry> entries;
    for (const Outcome& outcome : report->outcomes) {
      if (outcome.failure) throw std::runtime_error(*outcome.failure);
      entries.push_back({.key = measurement_key(tasks_[entries.size()]),
                         .payload = Artifact::of(Measurement{
                             .seconds = share * (outcome.seconds - outcome.setup_seconds),
                             .setup_seconds = share * outcome.setup_seconds,
                             .bytes = outcome.result.bytes()->size()})});
    }
    // The first task on a block of files has parsed them.
    entries.push_back(
        {.key = measurement_key(fresh_input_.with("parsing")), .payload = entries.front().payload});
    recording_.append(entries);
    return report;
  }

 private:
  ResultStore& recording_;
  WorkerPool pool_{1};
  std::vector<Key> tasks_;
  Key fresh_input_;  ///< The first input of those tasks, if the rank did not hold it.
  CpuWatch watch_;
};

/// What the recording says of a task of any repeat.
struct Replayed {
  double seconds = 0;
  std::size_t bytes = 0;
  Artifact result{};  ///< Real for an evaluation, by which the plans choose winners.
  /// Tasks with one `setup` pay its seconds once on each rank.
  Key setup{};
  double setup_seconds = 0;
  bool is_saved = false;
  bool is_forest = false;
  double chain = 0;  ///< The longest chain of tasks that ends in it, each on one thread.
};

class Replay {
 public:
  Replay(std::span<const StudyInputs> studies, std::span<const StudyInputs> parts,
         const Plans& recorded, const ResultStore& recording)
      : recording_(recording) {
    for (std::size_t i = 0; i < studies.size(); ++i) {
      for (int repeat = 0; repeat < studies[i].study->job.repeats; ++repeat)
        add_repeat(studies[i], repeat, parts[i], recorded[i]);
    }
  }

  [[nodiscard]] const Replayed& of(const Key& task) const { return tasks_.at(task); }

  double work = 0;      ///< Without the parsing of sample files.
  double checking = 0;  ///< Parsing each of those once.
  double longest_chain = 0;

  struct Family {
    int tasks = 0;
    double seconds = 0;
    double longest = 0;
    double bytes = 0;
  };
  std::map<std::string, Family> families;

 private:
  void add_repeat(const StudyInputs& inputs, int repeat, const StudyInputs& part,
                  const Plan& recorded) {
    RepeatTasks own(inputs, repeat, Stage::kValidation, 0);
    RepeatTasks first(part, 0, Stage::kValidation, 0);
    const auto add_stage = [&](int trial, Stage stage, double start) {
      return add_blocks(own.evaluation(trial, stage), first.evaluation(trial, stage), start);
    };
    for (const Row& row : inputs.study->grid.rows) {
      double validated = 0;
      for (const int trial : row.trials)
        validated = std::max(validated, add_stage(trial, Stage::kValidation, 0));
      for (const int trial : row.trials) {
        if (recorded.trial(0, trial).stages.test == StageState::kEnded)
          add_stage(trial, Stage::kTest, validated);
      }
    }
  }

  /// Returns when the last block would end, if none started before `start`.
  double add_blocks(const std::vector<TaskPtr>& blocks, const std::vector<TaskPtr>& recorded,
                    double start) {
    if (tasks_.contains(blocks.front()->key)) return of(blocks.front()->key).chain;
    double setup = 0;
    for (const TaskPtr& block : recorded) setup += measurement_of(*block).setup_seconds;
    work += setup;
    double end = 0;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const Task& alike = *recorded[i % recorded.size()];
      Replayed& block = add(*blocks[i], alike, start);
      Artifact& result = results_[alike.key];
      if (result.empty()) result = recording_.payload(alike.key);
      block.result = result;
      block.setup = blocks.front()->key;
      block.setup_seconds = setup;
      end = std::max(end, block.chain += setup);
    }
    longest_chain = std::max(longest_chain, end);
    return end;
  }

  Replayed& add(const Task& task, const Task& recorded, double start) {
    const auto [entry, is_new] = tasks_.try_emplace(task.key);
    Replayed& own = entry->second;
    if (!is_new) return own;
    if (task.array->source) return own = {.bytes = task.array->source().bytes()->size()};
    const Measurement measured = measurement_of(recorded);
    double ready = start;
    for (std::size_t i = 0; i < task.inputs.size(); ++i) {
      ready = std::max(ready, add(*task.inputs[i], *recorded.inputs[i], start).chain);
    }
    own = {.seconds = measured.seconds,
           .bytes = measured.bytes,
           .result = placeholder_,
           .is_saved = task.array->retention == Retention::kSaved,
           .is_forest = task.array->cost_family == "fit forest",
           .chain = ready + measured.seconds};
    work += own.seconds;
    Family& family = families[task.array->cost_family];
    family = {.tasks = family.tasks + 1,
              .seconds = family.seconds + own.seconds,
              .longest = std::max(family.longest, own.seconds),
              .bytes = family.bytes + static_cast<double>(own.bytes)};
    if (const Task* files = task.streamed_input()) {
      own.setup = files->key;
      own.setup_seconds =
          measurement_of({.key = recorded.streamed_input()->key.with("parsing"), .array = {}})
              .setup_seconds;
      own.chain += own.setup_seconds;
      if (parsed_.insert(files->key).second) checking += own.setup_seconds;
    }
    return own;
  }

  [[nodiscard]] Measurement measurement_of(const Task& task) const {
    return recording_.payload(measurement_key(task.key)).as<Measurement>();
  }

  const ResultStore& recording_;
  Artifact placeholder_ = Artifact::of_bytes(Bytes());
  std::unordered_map<Key, Replayed> tasks_;
  std::unordered_map<Key, Artifact> results_;
  std::set<Key> parsed_;
};

/// The clock also advances by the CPU time that rank 0 spends on its plans, its scheduler, its
/// messages and the journal's small entries.
class Simulator final : public Runner {
 public:
  Simulator(const Replay& replay, int ranks, int threads)
      : replay_(replay), threads_(threads), ranks_(ranks, {.idle = threads}) {}

  [[nodiscard]] std::vector<int> threads_per_rank() const override {
    return std::vector(ranks_.size(), threads_);
  }

  void start(int rank, Bundle bundle) override {
    Rank& own = ranks_[rank];
    double sent = 0;
    double reread = 0;
    for (Bundle::Input& input : bundle.inputs) {
      if (std::exchange(input.data, {}).empty()) continue;
      const Replayed& task = replay_.of(input.key);
      sent += static_cast<double>(task.bytes);
      if (task.is_saved && reread_.insert(input.key).second)
        reread += static_cast<double>(task.bytes);
      own.set_up.erase(input.key);  // Files that a rank has dropped are parsed again.
    }
    const std::size_t body = pack_bundle(bundle).body.size();
    charge_leader(watch_.lap() + reread / kJournalBytesPerSecond);
    link_free_ =
        std::max(link_free_, now) + (sent + static_cast<double>(body)) / kLinkBytesPerSecond;
    const double begin = link_free_ + kLatency + sent / kDecodedBytesPerSecond;
    BundleReport report{.bundle = bundle.id};
    double returned = 0;
    double saved = 0;
    double end = begin;
    for (const Call& call : bundle.calls) {
      const Replayed& task = replay_.of(call.key);
      // A thread waits for a setup that another of its rank has begun.
      const double ready =
          task.setup_seconds > 0
              ? own.set_up.try_emplace(task.setup, end + task.setup_seconds).first->second
              : end;
      const double setup = std::clamp(ready - end, 0.0, task.setup_seconds);
      report.outcomes.push_back(
          {.result = task.result, .seconds = task.seconds + setup, .setup_seconds = setup});
      end += task.seconds + setup;
      setup_seconds += setup;
      returned += static_cast<double>(task.bytes);
      if (!call.keeps) saved += static_cast<double>(task.bytes);
      if (task.result.bytes()->empty() && task.is_saved)
        unwritten_bytes += static_cast<double>(task.bytes);
    }
    const auto arrival = arrivals_.emplace(
        end + kLatency + returned / kDecodedBytesPerSecond,
        Arrival{.rank = rank,
                .packet = pack_report(std::move(report)),
                .seconds = returned / kLinkBytesPerSecond + saved / kJournalBytesPerSecond});
    if (replay_.of(bundle.calls.front().key).is_forest)
      own.forests.push_back({.arrival = arrival, .begin = begin, .end = end});
    --own.idle;
    lend_idle_threads(own);
    bytes_sent += sent;
    watch_.lap();
  }

  std::optional<BundleReport> wait() override {
    charge_leader(watch_.lap());
    now = std::max(now, arrivals_.begin()->first);
    Rank& own = ranks_[arrivals_.begin()->second.rank];
    ++own.idle;
    lend_idle_threads(own);
    Arrival arrival = std::move(arrivals_.extract(arrivals_.begin()).mapped());
    charge_leader(arrival.seconds);
    disk_and_link_seconds += arrival.seconds;
    watch_.lap();
    return unpack_report(std::move(arrival.packet));
  }

  double now = 0;
  double leader_seconds = 0;
  double disk_and_link_seconds = 0;
  double setup_seconds = 0;  ///< Of all threads, with their parsing of sample files.
  double bytes_sent = 0;
  double unwritten_bytes = 0;  ///< Of the fits, for which the journal gets empty records.

 private:
  struct Arrival {
    int rank;
    Packet packet;
    double seconds;  ///< That rank 0 takes to receive and save the results.
  };
  using Arrivals = std::multimap<double, Arrival>;

  struct GrowingForest {
    Arrivals::iterator arrival;
    double begin;
    double end;
    double threads = 1;
  };

  struct Rank {
    int idle;
    std::unordered_map<Key, double> set_up{};  ///< When each setup ends.
    std::vector<GrowingForest> forests{};
  };

  /// A thread counts as idle only once rank 0 has its report.
  void lend_idle_threads(Rank& rank) {
    std::erase_if(rank.forests, [&](const GrowingForest& own) { return own.end <= now; });
    for (GrowingForest& forest : rank.forests) {
      const double threads = 1 + 1.0 * rank.idle / count_of(rank.forests);
      const double left = forest.end - std::max(forest.begin, now);
      const double change = left * (std::exchange(forest.threads, threads) / threads - 1);
      forest.end += change;
      auto arrival = arrivals_.extract(forest.arrival);
      arrival.key() += change;
      forest.arrival = arrivals_.insert(std::move(arrival));
    }
  }

  void charge_leader(double seconds) {
    now += seconds;
    leader_seconds += seconds;
  }

  const Replay& replay_;
  int threads_;
  std::vector<Rank> ranks_;
  Arrivals arrivals_;
  std::unordered_set<Key> reread_;
  double link_free_ = 0;
  CpuWatch watch_;
};

/// Returns the number of bundles.
int work_through(TaskGraph& graph, Runner& runner) {
  Scheduler scheduler(graph, runner);
  while (!graph.done()) {
    scheduler.dispatch();
    scheduler.collect();
  }
  return scheduler.finished_bundles();
}

/// Gives every sample file one summary, so that thousands need not be parsed.
class AllAlike final : public ResultStore {
 public:
  explicit AllAlike(Artifact summary) : summary_(std::move(summary)) {}
  [[nodiscard]] State state(const Key& /*key*/) const override { return State::kDone; }
  [[nodiscard]] Artifact payload(const Key& /*key*/) const override { return summary_; }
  void append(const std::vector<Entry>& /*entries*/) override {}

 private:
  Artifact summary_;
};

std::unique_ptr<JobInputs> read_inputs(const JobFile& job) {
  auto inputs = std::make_unique<JobInputs>(job, 1, [](const Status&) { return true; });
  inputs->read_datasets();
  return inputs;
}

/// The first repeat, and of sample files the first block.
JobFile recorded_part(JobFile file, std::span<const StudyInputs> studies) {
  for (int number = 0; Job & job : file.jobs) {
    const Repeat& first = studies[number++].study->repeats.front();
    job.repeats = 1;
    for (const Stage stage : kStages) {
      if (job.samples.in_files())
        job.samples.stages[stage].count = first.samples(stage).block_size();
    }
  }
  return file;
}

void simulate_on(int ranks, int threads, std::span<const StudyInputs> studies, const Replay& replay,
                 const std::string& scratch) {
  const int workers = ranks * threads;
  Journal journal(scratch, Journal::Mode::kReplace);
  Simulator simulator(replay, ranks, threads);
  TaskGraph graph(journal);
  const Plans plans = plan_studies(studies, graph);
  simulator.now = replay.checking / workers;
  const int bundles = work_through(graph, simulator);
  const double work = replay.work + 2 * replay.checking;
  const double saved =
      static_cast<double>(std::filesystem::file_size(scratch)) + simulator.unwritten_bytes;
  std::filesystem::remove(scratch);
  CpuWatch watch;
  write_several_results(scratch, "simulated", build_results(plans, {}), {});
  fmt::print(
      "{:5} {:8} {:8} {:8.2f} {:10.0f}% {:8.2f} s {:8.2f} s {:5.1f} GB {:5.2f} GB {:7.1f} s "
      "{:6.2f} s\n",
      ranks, threads, bundles, simulator.now, 100 * work / (workers * simulator.now),
      simulator.leader_seconds, simulator.disk_and_link_seconds, simulator.bytes_sent / 1e9,
      saved / 1e9, simulator.setup_seconds, watch.lap());
  std::filesystem::remove(scratch);
}

void simulate(const JobFile& job, const std::string& recording_path) {
  CpuWatch watch;
  const std::unique_ptr<JobInputs> whole = read_inputs(job);
  const double reading = watch.lap();
  if (whole->has_sample_files())
    whole->read_sample_files(AllAlike(whole->new_summaries(MemoryStore()).at(0).payload), nullptr);
  const std::vector<StudyInputs>& studies = whole->each();

  const std::unique_ptr<JobInputs> part = read_inputs(recorded_part(job, studies));
  part->read_sample_files(MemoryStore(), nullptr);
  Journal recording(recording_path, Journal::Mode::kAppend);
  TaskGraph graph(recording);
  const Plans recorded = plan_studies(part->each(), graph);
  Recorder recorder(recording);
  work_through(graph, recorder);

  const Replay replay(studies, part->each(), recorded, recording);
  fmt::print(
      "Simulated. The work is {:.1f} s, and its longest chain {:.2f} s. One thread reads for "
      "{:.2f} s, and parses the sample files in {:.1f} s.\n",
      replay.work + 2 * replay.checking, replay.longest_chain, reading, replay.checking);
  fmt::print("{:22}   tasks   seconds  longest   results\n", "");
  for (const auto& [name, own] : replay.families) {
    fmt::print("{:22}{:8} {:9.1f} {:8.2f} {:6.2f} GB\n", name, own.tasks, own.seconds, own.longest,
               own.bytes / 1e9);
  }
  fmt::print(
      "ranks  threads  bundles  seconds  efficiency     rank 0  receiving     sent  journal    "
      "setups  writing\n");
  for (const auto& [ranks, threads] : {std::pair(1, 16), {8, 16}, {64, 16}, {1024, 1}})
    simulate_on(ranks, threads, studies, replay, recording_path + ".scratch");
}

}  // namespace
}  // namespace ordq

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: bench_scale JOB RECORDING [KEY=VALUE]...\n");
  ordq::simulate(ordq::read_job_file(argv[1], ordq::Names(argv + 3, argv + argc)), argv[2]);
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
