#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace ordq {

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
