// Simulates a job on many workers. It runs the job once and records the time of each piece; then
// the real scheduler and journal work through it again, against ranks that only advance a clock.

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "core/archive.hpp"
#include "experiment/executor.hpp"
#include "experiment/scheduler.hpp"
#include "store/checked_file.hpp"
#include "store/journal.hpp"
#include "store/result.hpp"
#include "store/result_builder.hpp"

namespace ordq {
namespace {

// Assumed for the network: the delay of a message, polling included, and rank 0's bandwidth.
constexpr double kLatency = 1e-3;
constexpr double kBytesPerSecond = 3e9;

Key key_of_load(const Study& study, const Task& task) {
  return study.repeats[task.repeat]
      .samples(task.stage)
      .outcome_key(study.grid.models[task.model].key(), 0);
}

Entry time_entry(const Key& key, double seconds) {
  return {.key = key.with("seconds"), .payload = fmt::format("{}", seconds)};
}

/// Does each task on the spot, and adds its times to the recording.
class Recorder final : public Runner {
 public:
  Recorder(const std::shared_ptr<const Study>& study, const std::shared_ptr<const Dataset>& data,
           Ledger& recording)
      : study_(*study), executor_(study, data), recording_(recording) {}

  [[nodiscard]] std::vector<int> threads_per_rank() const override { return {1}; }

  void start(int /*rank*/, Task task) override {
    outcome_ = executor_.accept(task)();
    std::vector<Entry> times;
    double loading = outcome_.seconds;
    for (std::size_t i = 0; i < outcome_.entries.size(); ++i) {
      times.push_back(time_entry(outcome_.entries[i].key, outcome_.entry_seconds[i]));
      loading -= outcome_.entry_seconds[i];
    }
    if (!task.fits.empty()) times.push_back(time_entry(key_of_load(study_, task), loading));
    recording_.append(times);
  }

  std::optional<Outcome> wait() override { return std::move(outcome_); }

 private:
  const Study& study_;
  Executor executor_;
  Ledger& recording_;
  Outcome outcome_;
};

/// What each rank computes for itself before it can work, in seconds.
struct WarmUp {
  double training = 0;
  double sorting = 0;
  double pool = 0;
  double block = 0;
};

WarmUp measure_warm_up(const Study& study, const Dataset& data) {
  const Repeat& repeat = study.repeats.front();
  WarmUp seconds;
  Stopwatch watch;
  const Encoder encoder(data, repeat.pools.train, study.job.data);
  const Features training(encoder.encode(data.rows, repeat.pools.train));
  seconds.training = watch.lap();
  static_cast<void>(training.ranked());
  seconds.sorting = watch.lap();
  const FeatureRows pool = encoder.encode(data.rows, repeat.pools.test);
  seconds.pool = watch.lap();
  const std::vector<Items> block = repeat.test.draw(0);
  seconds.block = watch.lap();
  return seconds;
}

/// Ranks of one thread each. The clock also advances by the real time that rank 0 spends on
/// scheduling, on the journal and on serialising.
class Simulator final : public Runner {
 public:
  Simulator(const Study& study, const Ledger& recording, const WarmUp& warm_up, int ranks)
      : study_(study), recording_(recording), warm_up_(warm_up), prepared_(ranks) {}

  [[nodiscard]] std::vector<int> threads_per_rank() const override {
    return std::vector(prepared_.size(), 1);
  }

  void start(int rank, Task task) override {
    transfer(to_bytes(task));
    charge_leader();
    const Outcome outcome = replay(rank, task);
    arrivals_.emplace(now + outcome.seconds + 2 * kLatency, to_bytes(outcome));
    longest_task = std::max(longest_task, outcome.seconds);
    watch_.lap();
  }

  std::optional<Outcome> wait() override {
    charge_leader();
    const auto arrival = arrivals_.extract(arrivals_.begin());
    now = std::max(now, arrival.key());
    transfer(arrival.mapped());
    Outcome outcome;
    from_bytes(arrival.mapped(), outcome);
    return outcome;
  }

  double now = 0;
  double leader_seconds = 0;
  double longest_task = 0;

 private:
  void charge_leader() {
    const double seconds = watch_.lap();
    now += seconds;
    leader_seconds += seconds;
  }

  void transfer(const Bytes& bytes) { now += static_cast<double>(bytes.size()) / kBytesPerSecond; }

  [[nodiscard]] double recorded(const Key& key) const {
    return std::stod(recording_.payload(key.with("seconds")));
  }

  Outcome replay(int rank, const Task& task) {
    const Repeat& repeat = study_.repeats[task.repeat];
    Outcome outcome{.task = task.id};
    const auto once = [&](const Key& preparation, double seconds) {
      if (prepared_[rank].insert(preparation.with(task.repeat)).second) outcome.seconds += seconds;
    };
    const auto add = [&](const Key& key) {
      outcome.entries.push_back({.key = key,
                                 .failed = recording_.state(key) == Ledger::State::kFailed,
                                 .payload = recording_.payload(key)});
      outcome.seconds += outcome.entry_seconds.emplace_back(recorded(key));
    };
    once(Key(), warm_up_.training);
    if (task.is_fit()) {
      if (repeat.fits[task.fit].spec.classifier.kind->name != "lr")
        once(Key().with("sorting"), warm_up_.sorting);
      add(repeat.fits[task.fit].key);
      return outcome;
    }
    const SampleSet& samples = repeat.samples(task.stage);
    once(samples.blocks().front().key.with("pool"), warm_up_.pool);
    if (!task.fits.empty()) outcome.seconds += recorded(key_of_load(study_, task));
    for (const Unit& unit : task.units) {
      once(samples.blocks()[unit.block].key, warm_up_.block);
      add(samples.outcome_key(study_.grid.trials[unit.trial].key, unit.block));
    }
    return outcome;
  }

  const Study& study_;
  const Ledger& recording_;
  WarmUp warm_up_;
  std::vector<std::set<Key>> prepared_;
  std::multimap<double, Bytes> arrivals_;
  Stopwatch watch_;
};

/// Returns the number of tasks.
int work_through(const Study& study, Ledger& ledger, Runner& runner) {
  Plan plan(study, ledger);
  Scheduler scheduler(study, plan, ledger, runner);
  while (!plan.done()) {
    scheduler.dispatch();
    scheduler.collect();
  }
  return scheduler.finished_tasks();
}

void simulate(const Job& job, const std::string& recording_path) {
  Stopwatch watch;
  Notices notices;
  const auto data =
      std::make_shared<const Dataset>(load_dataset(job.data, job.seed_key(), job.places, notices));
  const auto study = std::make_shared<const Study>(make_study(job, data->outline));
  const double reading = watch.lap();

  Journal recording(recording_path, Journal::Mode::kAppend);
  Recorder recorder(study, data, recording);
  work_through(*study, recording, recorder);
  const WarmUp warm_up = measure_warm_up(*study, *data);

  const std::string scratch = recording_path + ".scratch";
  const Plan finished(*study, recording);
  watch.lap();
  Record result = build_result(*study, finished, recording, {});
  write_checked(scratch, kResultFormat, result);
  const double serial = reading + watch.lap();
  fmt::print("Simulated. Rank 0 alone also reads for {:.2f} s and writes for {:.2f} s.\n", reading,
             serial - reading);
  fmt::print("Each rank encodes for {:.2f} s and sorts for {:.2f} s.\n",
             warm_up.training + 2 * warm_up.pool, warm_up.sorting);
  fmt::print(
      "workers   tasks  seconds  longest task  rank 0 per task  efficiency  with reading and "
      "writing\n");
  double alone = 0;
  for (const int workers : {1, 16, 128, 1024}) {
    Journal journal(scratch, Journal::Mode::kReplace);
    Simulator simulator(*study, recording, warm_up, workers);
    const int tasks = work_through(*study, journal, simulator);
    if (workers == 1) alone = simulator.now - 2 * kLatency * tasks;  // Alone, there is no network.
    const double seconds = workers == 1 ? alone : simulator.now;
    fmt::print("{:7} {:6} {:8.2f} {:11.2f} s {:13.0f} µs {:10.0f}% {:24.0f}%\n", workers, tasks,
               seconds, simulator.longest_task, 1e6 * simulator.leader_seconds / tasks,
               100 * alone / (workers * seconds),
               100 * (alone + serial) / (workers * (seconds + serial)));
  }
  std::filesystem::remove(scratch);
}

}  // namespace
}  // namespace ordq

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: bench_scale JOB RECORDING [KEY=VALUE]...\n");
  ordq::simulate(ordq::read_job(argv[1], ordq::Names(argv + 3, argv + argc)), argv[2]);
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
