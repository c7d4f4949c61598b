#include "cluster/worker.hpp"

#include <fmt/format.h>

#include <csignal>

#include "cluster/signals.hpp"
#include "core/archive.hpp"
#include "core/environment.hpp"
#include "core/stopwatch.hpp"
#include "experiment/crew.hpp"

namespace ordq {
namespace {

constexpr double kLongestIdleSleep = 2e-3;
constexpr double kBusySleep = 20e-3;  // With all threads busy, only the order to exit can come.

// When rank 0 dies, the launcher sends the others SIGTERM, and SIGKILL soon after.
constexpr double kAnswerToSigterm = 0.1;

class Worker {
 public:
  explicit Worker(World& world) : world_(world) {}

  int serve() {
    while (true) {
      const std::optional<Message> message = world_.poll();
      if (!message) {
        report();
        rest();
        continue;
      }
      backoff_.reset();
      if (message->topic == Topic::kExit) return say_goodbye(message->bytes);
      if (message->topic == Topic::kAlive) speaks_for_leader_ = false;
      if (message->topic == Topic::kStart) start(message->bytes);
      if (message->topic == Topic::kTask) {
        Task task;
        from_bytes(message->bytes, task);
        crew_->submit(std::move(task));
      }
    }
  }

 private:
  void start(const Bytes& orders) {
    int threads = 0;
    from_bytes(orders, threads, beat_seconds_);
    Bytes packed;
    Key fingerprint;
    const auto data = std::make_shared<Dataset>();
    {
      Bytes shared;
      world_.broadcast(shared);
      from_bytes(shared, packed, fingerprint, *data);
    }
    const auto study = std::make_shared<Study>(unpack_study(packed, "the job from rank 0"));
    if (study->fingerprint() != fingerprint)
      throw std::runtime_error("it runs another release of ordq than rank 0");
    crew_ = std::make_unique<Crew>(study, data, threads);
  }

  void report() {
    if (!crew_) return;
    if (!since_signal_ && stop_signal() != 0) {
      world_.send(0, Topic::kSignal, to_bytes(stop_signal()));
      since_signal_.emplace();
    }
    if (speaks_for_leader_ && stop_signal() == SIGTERM && since_signal_ &&
        since_signal_->seconds() > kAnswerToSigterm) {
      fmt::print(
          stderr,
          "rank 0 does not answer: finished work is saved, and the same command carries on\n");
      speaks_for_leader_ = false;
    }
    if (since_beat_.seconds() > beat_seconds_ && !world_.is_sending()) {
      world_.send(0, Topic::kAlive);
      since_beat_.lap();
    }
  }

  /// Sleeps until the next poll, or until a task ends.
  void rest() {
    const double seconds = backoff_.next(world_);
    if (!crew_) return std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    const bool expects_message = crew_->has_idle_thread() || world_.is_sending();
    if (const std::optional<Outcome> outcome =
            crew_->wait(expects_message ? seconds : kBusySleep)) {
      world_.send(0, Topic::kOutcome, to_bytes(*outcome));
      backoff_.reset();
    }
  }

  int say_goodbye(const Bytes& orders) {
    crew_.reset();
    world_.send(0, Topic::kGoodbye);
    while (world_.poll(), world_.is_sending()) rest();
    int status = 0;
    from_bytes(orders, status);
    return status;
  }

  World& world_;
  std::unique_ptr<Crew> crew_;
  Backoff backoff_{kLongestIdleSleep};
  double beat_seconds_ = 0;
  Stopwatch since_beat_;
  std::optional<Stopwatch> since_signal_;
  bool speaks_for_leader_ = world_.rank() == 1;
};

}  // namespace

int serve(World& world) { return Worker(world).serve(); }

double silence_limit() { return std::max(1.0, number_in_environment("ORDQ_SILENCE_LIMIT", 120.0)); }

}  // namespace ordq
