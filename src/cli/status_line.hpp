#pragma once

#include <string>

#include "core/status.hpp"

namespace ordq::cli {

/// Shows progress on standard error: as one line that rewrites itself on a terminal, and as
/// occasional plain lines in a log.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine() { clear(); }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  /// Whether it is time to call `show` again.
  [[nodiscard]] bool due() const { return phase_.empty() || since_update_.seconds() > 0.25; }
  void show(const Status& status);
  /// Shows what it is told when that is due, but nothing of work that ends soon.
  [[nodiscard]] Monitor monitor();
  /// Makes room for another message.
  void clear();

 private:
  bool terminal_;
  bool visible_ = false;
  std::string phase_;
  Stopwatch since_start_;
  Stopwatch since_update_;
  Stopwatch since_line_;
};

}  // namespace ordq::cli
