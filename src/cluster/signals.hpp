#pragma once

#include <string>

namespace ordq {

/// From now on SIGUSR1, SIGTERM and SIGINT only set a flag; a second SIGINT ends the process.
void catch_stop_signals();

/// The stop signal that has arrived, or 0.
int stop_signal();

std::string signal_name(int signal);

}  // namespace ordq
