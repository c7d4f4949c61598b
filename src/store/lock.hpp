#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <thread>

namespace ordq {

/// Keeps two runs off one output. Many cluster file systems have no `flock`, or one that holds on
/// a single node only, so this is a file that names its owner and that the owner keeps touching.
/// It is stale once the process is gone, or, seen from another host, once the touching has ended.
class Lock {
 public:
  static constexpr double kDefaultPatience = 30;

  /// Throws InputError if another run holds the lock, and std::system_error if it cannot be
  /// written. `patience` is the seconds for which another host's lock must lie untouched.
  explicit Lock(std::string path, double patience = kDefaultPatience);
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  /// Whether another run has taken over, as it may after this one was suspended for long.
  [[nodiscard]] bool lost() const { return lost_; }

  /// "process 12 on node3" if a run seems to hold the lock. It does not wait to make sure.
  static std::optional<std::string> holder(const std::string& path);

 private:
  void keep_touching(const std::stop_token& stop);

  std::string path_;
  std::string identity_;
  std::atomic<bool> lost_ = false;
  std::jthread heartbeat_;
};

}  // namespace ordq
