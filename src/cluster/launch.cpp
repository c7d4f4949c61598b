#include "cluster/launch.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/environment.hpp"

namespace ordq {
namespace {

std::vector<int> cpus_of(pid_t process) {
  std::vector<cpu_set_t> mask(8);  // One set holds 1,024 CPUs.
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  std::vector<int> cpus;
  if (sched_getaffinity(process, bytes, mask.data()) != 0) return cpus;
  for (std::size_t cpu = 0; cpu < 8 * bytes; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, mask.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

}  // namespace

Launch detect_launch() {
  if (environment("OMPI_COMM_WORLD_SIZE")) {
    return {.rank = number_in_environment("OMPI_COMM_WORLD_RANK", 0),
            .size = number_in_environment("OMPI_COMM_WORLD_SIZE", 1),
            .by_mpirun = true};
  }
  if (environment("PMI_SIZE"))
    return {.rank = number_in_environment("PMI_RANK", 0),
            .size = number_in_environment("PMI_SIZE", 1)};
  // A shell from `srun --pty` is one task of its step, and what is typed there runs alone.
  if (environment("SLURM_STEP_NUM_TASKS") && !environment("SLURM_PTY_PORT")) {
    const int size = number_in_environment("SLURM_STEP_NUM_TASKS", 1);
    return {.rank = number_in_environment("SLURM_PROCID", 0),
            .size = size,
            .connected = size == 1 || environment("PMIX_RANK")};
  }
  return {};
}

bool reports_to_terminal(const Launch& launch) {
  if (environment("TERM") == "dumb") return false;
  if (!launch.by_mpirun) return isatty(STDERR_FILENO) != 0;
  // mpirun passes a rank's output on, so it is mpirun's standard error that counts.
  std::error_code ignored;
  const std::string target =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), ignored);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

Placement own_placement(const Launch& launch) {
  utsname system{};
  uname(&system);
  return {.host = system.nodename,
          .cpus = cpus_of(0),
          .launcher_cpus = launch.by_mpirun ? static_cast<int>(cpus_of(getppid()).size()) : 0};
}

std::vector<int> default_threads(const std::vector<Placement>& ranks) {
  std::map<std::pair<std::string, int>, int> users;
  for (const Placement& rank : ranks) {
    for (const int cpu : rank.cpus) ++users[{rank.host, cpu}];
  }
  std::map<std::string, double> spare;  // Fractions of a CPU pass to the host's next rank.
  std::vector<int> threads;
  for (const Placement& rank : ranks) {
    double& share = spare[rank.host];
    for (const int cpu : rank.cpus) share += 1.0 / users[{rank.host, cpu}];
    threads.push_back(std::max(1, static_cast<int>(share + 1e-6)));
    share = std::max(0.0, share - threads.back());
  }
  return threads;
}

std::optional<std::string> binding_advice(const std::vector<Placement>& ranks) {
  std::map<std::string, std::set<int>> used;
  for (const Placement& rank : ranks) used[rank.host].insert(rank.cpus.begin(), rank.cpus.end());
  for (const Placement& rank : ranks) {
    if (std::ssize(used[rank.host]) >= rank.launcher_cpus) continue;
    return fmt::format(
        "note: mpirun has bound the ranks to {} of the {} CPUs of {}; `mpirun --bind-to none` uses "
        "them all",
        used[rank.host].size(), rank.launcher_cpus, rank.host);
  }
  return std::nullopt;
}

}  // namespace ordq
