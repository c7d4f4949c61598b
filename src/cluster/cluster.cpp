#include "cluster/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "cluster/signals.hpp"
#include "cluster/worker.hpp"
#include "core/archive.hpp"

namespace ordq {
namespace {

constexpr double kLongestWait = 0.1;
constexpr double kLongestSleep = 1e-3;
constexpr int kBeatsPerLimit = 8;

/// Rank 0 reports it; the other copies leave quietly, so the message appears once.
int refuse_unconnected(const Launch& launch) {
  if (launch.rank > 0) return 0;
  throw InputError(
      fmt::format("{} copies of ordq were started that cannot reach each other", launch.size), {},
      "start it with `srun --mpi=pmix`, or with the `mpirun` of the MPI that it was built with");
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

void Cluster::share(const std::shared_ptr<const Study>& study,
                    const std::shared_ptr<const Dataset>& data) {
  if (world_ != nullptr) {
    Bytes shared = to_bytes(pack_study(*study), study->fingerprint(), *data);
    for (int rank = 1; rank < world_->size(); ++rank) {
      world_->send(rank, Topic::kStart, to_bytes(threads_[rank], silence_limit() / kBeatsPerLimit));
    }
    world_->broadcast(shared);
  }
  crew_ = std::make_unique<Crew>(study, data, threads_.front());
}

void Cluster::start(int rank, Task task) {
  if (rank == 0) return crew_->submit(std::move(task));
  world_->send(rank, Topic::kTask, to_bytes(task));
  backoff_.reset();
}

std::optional<Outcome> Cluster::wait() {
  if (world_ == nullptr) return crew_->wait(kLongestWait);
  count_silence();
  for (const Stopwatch watch; watch.seconds() < kLongestWait;) {
    std::optional<Outcome> outcome = crew_->wait(0);
    if (!outcome) outcome = receive();
    if (!outcome) outcome = crew_->wait(backoff_.next(*world_));
    if (outcome) return outcome;
  }
  return std::nullopt;
}

std::optional<Outcome> Cluster::receive() {
  while (const std::optional<Message> message = world_->poll()) {
    silence_[message->source] = 0;
    if (message->topic == Topic::kGoodbye) silence_.erase(message->source);
    if (message->topic == Topic::kSignal) {
      from_bytes(message->bytes, worker_signal_);
      world_->send(message->source, Topic::kAlive);
    }
    if (message->topic == Topic::kOutcome) {
      Outcome outcome;
      from_bytes(message->bytes, outcome);
      return outcome;
    }
  }
  return std::nullopt;
}

void Cluster::count_silence() {
  if (since_count_.seconds() < kLongestWait) return;
  // A long gap means that rank 0 was not listening, or that the whole job was suspended.
  const double seconds = std::min(since_count_.lap(), 3 * kLongestWait);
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
    world_->send(rank, Topic::kExit, to_bytes(status));
  try {
    while (!silence_.empty() || world_->is_sending()) {
      count_silence();
      if (!receive())
        std::this_thread::sleep_for(std::chrono::duration<double>(backoff_.next(*world_)));
    }
  } catch (const std::runtime_error&) {
    World::abort(status);  // MPI cannot end in order without the silent rank.
  }
}

int run_on_cluster(const Launch& launch, int threads, const std::function<int(Cluster&)>& lead) {
  if (!launch.connected) return refuse_unconnected(launch);
  if (launch.size == 1) {
    Cluster alone(nullptr, {own_placement(launch)}, threads);
    return lead(alone);
  }
  World world;
  if (world.size() != launch.size) return refuse_unconnected(launch);
  try {
    const std::vector<Bytes> gathered = world.gather(to_bytes(own_placement(launch)));
    if (world.rank() > 0) return serve(world);
    std::vector<Placement> placements(gathered.size());
    for (std::size_t rank = 0; rank < gathered.size(); ++rank)
      from_bytes(gathered[rank], placements[rank]);
    Cluster cluster(&world, std::move(placements), threads);
    const int status = lead(cluster);
    cluster.dismiss(status);
    return status;
  } catch (const std::exception& error) {
    fmt::print(
        stderr,
        "error: rank {} failed: {}\nhelp: finished work is saved; run the same command again\n",
        world.rank(), error.what());
    World::abort(1);
  }
}

}  // namespace ordq
