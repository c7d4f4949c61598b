#pragma once

#include <optional>
#include <string>

#include "core/stopwatch.hpp"

namespace ordq::cli {

/// Shows progress on standard error: as one line that rewrites itself on a terminal, and as
/// occasional plain lines in a log.
class StatusLine {
 public:
  explicit StatusLine(bool terminal) : terminal_(terminal) {}
  ~StatusLine() { clear(); }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  /// Whether it is time to call `show` again.
  [[nodiscard]] bool due() const { return phase_.empty() || since_update_.seconds() > 0.25; }
  void show(std::string_view phase, double share_done, std::optional<double> seconds_left);
  /// Makes room for another message.
  void clear();

 private:
  bool terminal_;
  bool visible_ = false;
  std::string phase_;
  double share_ = 0;
  Stopwatch since_start_;
  Stopwatch since_update_;
  Stopwatch since_line_;
};

}  // namespace ordq::cli
