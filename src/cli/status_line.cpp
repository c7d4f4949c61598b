#include "cli/status_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "core/phrases.hpp"

namespace ordq::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

void StatusLine::show(std::string_view phase, double share_done,
                      std::optional<double> seconds_left) {
  since_update_.lap();
  share_ = std::clamp(share_done, share_, 1.0);  // A better forecast must not turn it back.
  const double pause = std::clamp(since_start_.seconds() / 10, 10.0, 300.0);
  if (!terminal_ && phase == phase_ && since_line_.seconds() < pause) return;
  phase_ = phase;
  since_line_.lap();
  const std::string line =
      fmt::format("{}: {}% done{}", phase, static_cast<int>(100 * share_),
                  seconds_left ? fmt::format(", about {} left", duration_text(*seconds_left)) : "");
  fmt::print(stderr, "{}", terminal_ ? kEraseLine + line : line + '\n');
  visible_ = terminal_;
}

void StatusLine::clear() {
  if (visible_) static_cast<void>(std::fputs(kEraseLine, stderr));
  visible_ = false;
}

}  // namespace ordq::cli
