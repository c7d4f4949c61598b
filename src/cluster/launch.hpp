#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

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

/// How this process was started, as the launcher's variables tell it.
struct Launch {
  int rank = 0;
  std::optional<int> size = 1;  ///< Nothing if only MPI itself can tell.
  bool by_mpirun = false;
  /// False if srun has started several copies without the means to reach each other.
  bool connected = true;
};

/// `--mpi` and `--no-mpi` override what the variables tell.
enum class MpiUse : std::uint8_t { kDetect, kAlways, kNever };
Launch detect_launch(MpiUse use = MpiUse::kDetect);

/// Whether what this process writes to standard error ends up on a terminal.
bool reports_to_terminal(const Launch& launch);

/// Where a rank runs.
struct Placement {
  std::string host{};
  std::vector<int> cpus{};
  int launcher_cpus = 0;  ///< The CPUs that mpirun itself may use there; 0 without mpirun.
  CpuQuota quota{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & host & cpus & launcher_cpus & quota.cgroup & quota.cpus;
  }
};
Placement own_placement(const Launch& launch);

/// Each rank's share of the CPUs that it may use and of its cgroup's quota, and at least 1.
std::vector<int> default_threads(const std::vector<Placement>& ranks);

/// A note if the launcher has bound the ranks so that CPUs lie unused.
std::optional<std::string> binding_advice(const std::vector<Placement>& ranks);

}  // namespace ordq
