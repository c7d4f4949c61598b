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

/// The MPI ranks, as a way to pass bytes. One thread calls it.
class World {
 public:
  virtual ~World() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  /// It involves all ranks, and MPI spins while it waits for them.
  [[nodiscard]] virtual std::vector<std::string> gather(const std::string& bytes) const = 0;

  /// Returns at once; `poll` moves the transfer along.
  virtual void send(int destination, Topic topic, Packet packet) = 0;
  /// Whether a message is on its way in or out.
  [[nodiscard]] virtual bool is_transferring() const = 0;
  /// The next packet, if one has arrived whole. A rank's packets keep their order. It never waits,
  /// so a link that fails within a message does not block it.
  virtual std::optional<Delivery> poll() = 0;

  /// Ends all ranks at once, and does not return.
  virtual void abort(int status) = 0;
};

// The program links these two from world.cpp, the only code that calls MPI. The Python module links
// them from no_mpi.cpp.

/// Starts MPI; null in a build without it. `ORDQ_CHUNK_BYTES` lowers the size of the chunks in
/// which messages travel from 256 MiB.
std::unique_ptr<World> start_world();
/// Nothing in a build without MPI.
std::optional<std::string> mpi_version();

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
