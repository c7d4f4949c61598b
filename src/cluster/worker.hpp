#pragma once

#include "cluster/world.hpp"

namespace ordq {

/// The life of every rank but 0: it touches no file, does the tasks that it is sent, and returns
/// the exit status that rank 0 names.
int serve(World& world);

/// The seconds after which rank 0 gives up on a rank that says nothing: `ORDQ_SILENCE_LIMIT`,
/// or else 120. A worker's main thread never computes, so only a dead or frozen one is silent.
double silence_limit();

}  // namespace ordq
