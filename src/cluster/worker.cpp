#include "cluster/worker.hpp"

#include <fmt/format.h>

#include <csignal>

#include "cluster/signals.hpp"
#include "core/archive.hpp"
#include "core/environment.hpp"
#include "core/status.hpp"
#include "engine/worker_pool.hpp"

namespace ordq {
namespace {

constexpr double kLongestIdleSleep = 2e-3;
constexpr double kBusySleep = 20e-3;  // With all threads busy, only the order to exit can come.

// When rank 0 dies, the launcher sends the others SIGTERM, and SIGKILL soon after.
constexpr double kAnswerToSigterm = 0.1;

class Worker {
 public:
  Worker(World& world, const Program& program) : world_(world), program_(program) {}

  int serve() {
    while (true) {
      std::optional<Delivery> delivery = world_.poll();
      if (!delivery) {
        send_news();
        rest();
        continue;
      }
      backoff_.reset();
      auto& [source, topic, packet] = *delivery;
      if (topic == Topic::kExit) return say_goodbye(packet.body);
      if (topic == Topic::kAlive) speaks_for_leader_ = false;
      if (topic == Topic::kStart) start(packet.body);
      if (topic == Topic::kBundle)
        pool_->start(0, unpack_bundle(std::move(packet), program_.operations));
    }
  }

 private:
  void start(const Bytes& orders) {
    int threads = 0;
    Key release;
    from_bytes(orders, threads, beat_seconds_, release);
    if (release != program_.release)
      throw std::runtime_error("it runs another release of ordq than rank 0");
    pool_ = std::make_unique<WorkerPool>(threads);
  }

  void send_news() {
    if (!pool_) return;
    if (!since_signal_ && stop_signal() != 0) {
      world_.send(0, Topic::kSignal, {.body = to_bytes(stop_signal())});
      since_signal_.emplace();
    }
    if (speaks_for_leader_ && stop_signal() == SIGTERM && since_signal_ &&
        since_signal_->seconds() > kAnswerToSigterm) {
      print_message(
          "rank 0 does not answer: finished work is saved, and the same command carries on\n");
      speaks_for_leader_ = false;
    }
    if (since_beat_.seconds() > beat_seconds_) {
      world_.send(0, Topic::kAlive, {});
      since_beat_.lap();
    }
  }

  /// Sleeps until the next poll, or until a bundle ends.
  void rest() {
    const double seconds = backoff_.next(world_);
    if (!pool_) return std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    const bool expects_message = pool_->has_idle_thread() || world_.is_transferring();
    if (std::optional<BundleReport> report = pool_->wait(expects_message ? seconds : kBusySleep)) {
      world_.send(0, Topic::kReport, pack_report(std::move(*report)));
      backoff_.reset();
    }
  }

  int say_goodbye(const Bytes& orders) {
    pool_.reset();
    world_.send(0, Topic::kGoodbye, {});
    while (world_.poll(), world_.is_transferring()) rest();
    int status = 0;
    from_bytes(orders, status);
    return status;
  }

  World& world_;
  const Program& program_;
  std::unique_ptr<WorkerPool> pool_;
  Backoff backoff_{kLongestIdleSleep};
  double beat_seconds_ = 0;
  Stopwatch since_beat_;
  std::optional<Stopwatch> since_signal_;
  bool speaks_for_leader_ = world_.rank() == 1;
};

}  // namespace

int serve(World& world, const Program& program) { return Worker(world, program).serve(); }

double silence_limit() { return std::max(1.0, number_in_environment("ORDQ_SILENCE_LIMIT", 120.0)); }

}  // namespace ordq
