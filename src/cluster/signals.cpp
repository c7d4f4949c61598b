#include "cluster/signals.hpp"

#include <atomic>
#include <csignal>

namespace ordq {
namespace {

std::atomic<int> received = 0;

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

}  // namespace ordq
