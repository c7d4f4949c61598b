#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/wire.hpp"

namespace ordq {

enum class Topic : std::uint8_t {
  kStart,       ///< To a worker: its threads, and the release that it must run.
  kBundle,      ///< To a worker.
  kExit,        ///< To a worker: the exit status.
  kReport,      ///< To rank 0, as are the rest.
  kSignal,      ///< The worker has received a stop signal.
  kAlive,       ///< Also rank 0's answer to kSignal.
  kGoodbye,     ///< The worker's last message.
  kAttachment,  ///< In either direction: it belongs to the next packet.
};

struct Delivery {
  int source;
  Topic topic;
  Packet packet;
};

/// The MPI ranks, as a way to pass bytes. The only code that calls MPI, from one thread.
/// MPI counts bytes in an `int`, so everything travels in chunks.
class World {
 public:
  /// Starts MPI. `ORDQ_CHUNK_BYTES` lowers the size of a chunk from 256 MiB.
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;
  static std::string library_version();

  /// It involves all ranks, and MPI spins while it waits for them.
  [[nodiscard]] std::vector<std::string> gather(const std::string& bytes) const;

  /// Returns at once; `poll` moves the transfer along.
  void send(int destination, Topic topic, Packet packet = {});
  /// Whether a message is on its way in or out.
  [[nodiscard]] bool is_transferring() const;
  /// The next packet, if one has arrived whole. A rank's packets keep their order. It never waits,
  /// so a link that fails within a message does not block it.
  std::optional<Delivery> poll();

  /// Ends all ranks at once.
  [[noreturn]] static void abort(int status);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// How long to sleep between polls: briefly after a message or during a transfer, and ever longer
/// while nothing happens.
class Backoff {
 public:
  explicit Backoff(double longest) : longest_(longest) {}

  double next(const World& world) {
    seconds_ = std::min(seconds_ * 1.5, world.is_transferring() ? kDuringTransfer : longest_);
    return seconds_;
  }
  void reset() { seconds_ = kShortest; }

 private:
  static constexpr double kShortest = 30e-6;
  static constexpr double kDuringTransfer = 100e-6;
  double longest_;
  double seconds_ = kShortest;
};

}  // namespace ordq
