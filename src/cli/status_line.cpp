#include "cli/status_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "cluster/launch.hpp"
#include "core/environment.hpp"
#include "core/text.hpp"

namespace ordq::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

std::string text_of(const Status& status, double seconds) {
  if (!status.share_done)
    return (status.rows > 0 ? counted(status.rows, "row") : duration_text(seconds)) + " so far";
  const std::string done = fmt::format("{}% done", static_cast<int>(100 * *status.share_done));
  return status.seconds_left
             ? fmt::format("{}, about {} left", done, duration_text(*status.seconds_left))
             : done;
}

std::string bar_of(const Status& status) {
  constexpr int kWidth = 20;
  if (!status.share_done) return "";
  std::string bar = "  ";
  for (int cell = 1; cell <= kWidth; ++cell) bar += cell <= kWidth * *status.share_done ? "█" : "░";
  return bar;
}

}  // namespace

StatusLine::StatusLine() : terminal_(reports_to_terminal(detect_launch())) {}

Monitor StatusLine::monitor() {
  return [this, quiet_seconds = terminal_ ? 0.5 : 2.0](const Status& status) {
    if (since_start_.seconds() > quiet_seconds && due()) show(status);
  };
}

void StatusLine::show(const Status& status) {
  since_update_.lap();
  const double pause = std::clamp(since_start_.seconds() / 10, 10.0, 300.0);
  if (!terminal_ && status.phase == phase_ && since_line_.seconds() < pause) return;
  phase_ = status.phase;
  since_line_.lap();
  const std::string line = fmt::format("{}: {}", phase_, text_of(status, since_start_.seconds()));
  print_message("{}", terminal_ ? kEraseLine + line + bar_of(status) : line + '\n');
  visible_ = terminal_;
}

void StatusLine::clear() {
  if (visible_) static_cast<void>(std::fputs(kEraseLine, stderr));
  visible_ = false;
}

}  // namespace ordq::cli
