#pragma once

namespace ordq {

/// After an abort, mpirun waits without a limit for every host to report that its ranks have ended.
/// If this process is a child of mpirun, this starts a detached one, which kills that mpirun if it
/// is still waiting after some seconds.
void watch_over_mpirun();

}  // namespace ordq
