#pragma once

#include "cluster/world.hpp"

namespace ordq {

/// What all ranks must have in common.
struct Program {
  Operations operations;
  Key release;  ///< Of all code that a result depends on.
};

/// What every rank but 0 does: it writes no file, runs the bundles that it is sent, and returns
/// the exit status that rank 0 names.
int serve(World& world, const Program& program);

/// The seconds after which rank 0 gives up on a rank that says nothing: `ORDQ_SILENCE_LIMIT`,
/// or else 120. A worker's main thread never computes, so only a dead or frozen one is silent.
double silence_limit();

}  // namespace ordq
