#include "cluster/signals.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>

namespace ordq {
namespace {

std::atomic<int> received = 0;

constexpr int kPolls = 50;
constexpr int kMillisecondsPerPoll = 100;
constexpr int kStandardStreams = 3;

bool is_mpirun(pid_t process) {
  std::error_code ignored;
  const std::filesystem::path program =
      std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), ignored).filename();
  return program == "orterun" || program == "prte" || program == "mpirun";
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action{};
    action.sa_handler = [](int number) { received = number; };
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigaction(signal, &action, nullptr);
  }
  // A file past the size limit then gives an error to report, as a full disk does.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

int stop_signal() { return received; }

std::string signal_name(int signal) {
  if (signal == SIGUSR1) return "SIGUSR1";
  return signal == SIGTERM ? "SIGTERM" : "SIGINT";
}

void watch_over_mpirun() {
  const pid_t launcher = getppid();
  if (!is_mpirun(launcher) || fork() != 0) return;
  // The child of a threaded process may make only async-signal-safe calls.
  setsid();
  for (int stream = 0; stream < kStandardStreams; ++stream) close(stream);  // mpirun awaits these.
  for (int polls = 0; polls < kPolls; ++polls) {
    poll(nullptr, 0, kMillisecondsPerPoll);
    if (kill(launcher, 0) != 0) _exit(0);
  }
  kill(launcher, SIGKILL);
  _exit(0);
}

}  // namespace ordq
