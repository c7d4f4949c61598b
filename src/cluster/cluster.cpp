#include "cluster/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "cluster/signals.hpp"
#include "core/environment.hpp"
#include "core/error.hpp"

namespace ordq {
namespace {

constexpr double kLongestWait = 0.02;  // A stop signal goes unnoticed for so long.
constexpr double kSecondsBetweenCounts = 0.1;
constexpr double kLongestSleep = 1e-3;
constexpr int kBeatsPerLimit = 8;

// Rank 0 reports a refusal; the other copies leave quietly, so the message appears once.

int refuse_without_mpi(const Launch& launch) {
  if (launch.rank > 0) return 0;
  throw InputError(
      "this ordq came with the Python package, which has no MPI, so it cannot run on several ranks",
      {},
      "start it without a launcher or with `--no-mpi`, to use the cores of one machine; for the "
      "MPI build, run `scripts/demo` in ordq's sources, or follow docs/install.md there");
}

int refuse_unconnected(const Launch& launch) {
  if (launch.rank > 0) return 0;
  throw InputError(
      fmt::format("{} copies of ordq were started that cannot reach each other",
                  launch.size.value_or(0)),
      {},
      "start it with `srun --mpi=pmix`, or with the `mpirun` of the MPI that it was built with; "
      "`--no-mpi` runs it alone");
}

}  // namespace

Cluster::Cluster(World* world, std::vector<Placement> placements, int threads)
    : world_(world),
      placements_(std::move(placements)),
      threads_(threads > 0 ? std::vector(placements_.size(), threads)
                           : default_threads(placements_)),
      backoff_(kLongestSleep) {
  for (int rank = 1; rank < count_of(placements_); ++rank) silence_[rank] = 0;
}

void Cluster::start_threads(const Key& release) {
  if (pool_) return;
  for (int rank = 1; rank < count_of(threads_); ++rank) {
    world_->send(rank, Topic::kStart,
                 {.body = to_bytes(threads_[rank], silence_limit() / kBeatsPerLimit, release)});
  }
  pool_ = std::make_unique<WorkerPool>(threads_.front());
}

void Cluster::start(int rank, Bundle bundle) {
  if (rank == 0) return pool_->start(0, std::move(bundle));
  world_->send(rank, Topic::kBundle, pack_bundle(std::move(bundle)));
  backoff_.reset();
}

std::optional<BundleReport> Cluster::wait() {
  if (world_ == nullptr) return pool_->wait(kLongestWait);
  count_silence();
  for (const Stopwatch watch; watch.seconds() < kLongestWait;) {
    std::optional<BundleReport> report = receive();
    if (!report) report = pool_->wait(backoff_.next(*world_));
    if (report) return report;
  }
  return std::nullopt;
}

std::optional<BundleReport> Cluster::receive() {
  while (std::optional<Delivery> delivery = world_->poll()) {
    auto& [source, topic, packet] = *delivery;
    silence_[source] = 0;
    if (topic == Topic::kGoodbye) silence_.erase(source);
    if (topic == Topic::kSignal) {
      from_bytes(packet.body, worker_signal_);
      world_->send(source, Topic::kAlive, {});
    }
    if (topic == Topic::kReport) return unpack_report(std::move(packet));
  }
  return std::nullopt;
}

void Cluster::count_silence() {
  if (since_count_.seconds() < kSecondsBetweenCounts) return;
  // A long gap means that rank 0 was not listening, or that the whole job was suspended.
  const double seconds = std::min(since_count_.lap(), 3 * kSecondsBetweenCounts);
  const double limit = silence_limit();
  for (auto& [rank, silent] : silence_) {
    silent += seconds;
    if (silent < limit) continue;
    throw std::runtime_error(fmt::format("rank {} on {} has not answered for {}", rank,
                                         placements_[rank].host, duration_text(limit)));
  }
}

int Cluster::signal() const { return stop_signal() != 0 ? stop_signal() : worker_signal_; }

void Cluster::dismiss(int status) {
  if (world_ == nullptr) return;
  for (int rank = 1; rank < world_->size(); ++rank)
    world_->send(rank, Topic::kExit, {.body = to_bytes(status)});
  try {
    while (!silence_.empty() || world_->is_transferring()) {
      count_silence();
      if (!receive())
        std::this_thread::sleep_for(std::chrono::duration<double>(backoff_.next(*world_)));
    }
  } catch (const std::runtime_error&) {
    watch_over_mpirun();
    world_->abort(status);  // MPI cannot end in order without the silent rank.
  }
}

int run_on_cluster(const Launch& launch, int threads, const Program& program,
                   const std::function<int(Cluster&)>& lead) {
  const auto lead_alone = [&] {
    Cluster alone(nullptr, {own_placement(launch)}, threads);
    return lead(alone);
  };
  if (launch.size == 1) return lead_alone();
  if (!mpi_version()) return refuse_without_mpi(launch);
  if (!launch.connected) return refuse_unconnected(launch);
  const std::unique_ptr<World> started = start_world();
  World& world = *started;
  if (launch.size ? world.size() != *launch.size : world.rank() != launch.rank && world.size() == 1)
    return refuse_unconnected(launch);
  if (world.size() == 1) return lead_alone();
  try {
    const std::vector<Bytes> gathered = world.gather(to_bytes(own_placement(launch)));
    if (world.rank() > 0) return serve(world, program);
    std::vector<Placement> placements(gathered.size());
    for (std::size_t rank = 0; rank < gathered.size(); ++rank)
      from_bytes(gathered[rank], placements[rank]);
    Cluster cluster(&world, std::move(placements), threads);
    const int status = lead(cluster);
    cluster.dismiss(status);
    return status;
  } catch (const std::exception& error) {
    print_message(
        "error: rank {} failed: {}\nhelp: finished work is saved; run the same command again\n",
        world.rank(), error.what());
    world.abort(1);
    return 1;
  }
}

}  // namespace ordq
