#pragma once

#include <string>

namespace ordq {

/// From now on SIGUSR1, SIGTERM and SIGINT only set a flag; a second SIGINT ends the process.
void catch_stop_signals();

/// The stop signal that has arrived, or 0.
int stop_signal();

std::string signal_name(int signal);

/// After an abort, mpirun waits without a limit for every host to report that its ranks have ended.
/// If this process is a child of mpirun, this starts a detached one, which kills that mpirun if it
/// is still waiting after some seconds.
void watch_over_mpirun();

}  // namespace ordq
