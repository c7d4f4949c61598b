#pragma once

#include <limits>
#include <string>

namespace ordq {

/// The CPU time that the processes of a cgroup may use together, as a container or a service sets
/// it.
struct CpuQuota {
  std::string cgroup{};  ///< Its folder; empty without a quota.
  double cpus = std::numeric_limits<double>::infinity();
};

/// The tightest quota of this process's cgroup and those above it, in version 1 or 2. `root` is put
/// before `/proc` and `/sys`.
CpuQuota cpu_quota(const std::string& root = "");

}  // namespace ordq
