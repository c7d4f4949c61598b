#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace ordq {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  /// The seconds so far; then starts again.
  double lap() {
    const Clock::time_point before = start_;
    start_ = Clock::now();
    return std::chrono::duration<double>(start_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// How far long work has come.
struct Status {
  std::string_view phase;
  std::optional<double> share_done{};  ///< Of the phase, if its end is known.
  std::optional<double> seconds_left{};
  std::int64_t rows = 0;  ///< Those read so far, while the phase is reading.

  /// For steady work, of which this share took these seconds.
  static Status extrapolated(std::string_view phase, double share_done, double seconds) {
    if (share_done <= 0) return {.phase = phase};
    return {
        .phase = phase, .share_done = share_done, .seconds_left = seconds * (1 / share_done - 1)};
  }
};

/// Is called several times a second, on the thread that started the work. What it throws ends the
/// work, and reaches that thread's caller.
using Monitor = std::function<void(const Status& status)>;

inline constexpr double kSecondsBetweenStatuses = 0.05;

}  // namespace ordq
