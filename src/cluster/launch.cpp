#include "cluster/launch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "core/environment.hpp"

namespace ordq {
namespace {

/// No limit is `max` in version 2, and -1 in version 1.
void tighten(CpuQuota& tightest, const std::filesystem::path& cgroup) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(cgroup / "cpu.max") >> quota >> period)) {
    std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroup / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0 && quota / period < tightest.cpus)
    tightest = {.cgroup = cgroup, .cpus = quota / period};
}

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

bool has_controlling_terminal() {
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
  return terminal >= 0 && close(terminal) == 0;
}

/// A shell from `srun --pty` is task 0 of its step. A command that is typed there inherits the
/// step's variables, and runs alone. The tasks of a later `srun` inherit SLURM_PTY_PORT too, but
/// they have no terminal, and SLURM_TASK_PID names each, or the script that wraps it.
bool is_typed_in_step_shell(int rank) {
  if (!environment("SLURM_PTY_PORT") || rank > 0) return false;
  const int task = number_in_environment("SLURM_TASK_PID", 0);
  if (task == getpid()) return false;
  if (has_controlling_terminal()) return true;
  return task != getppid() && !environment("PMIX_RANK");
}

std::optional<int> first_number_among(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    if (environment(name)) return number_in_environment(name, 0);
  }
  return std::nullopt;
}

Launch launch_in_environment() {
  if (environment("OMPI_COMM_WORLD_SIZE")) {
    return {.rank = number_in_environment("OMPI_COMM_WORLD_RANK", 0),
            .size = number_in_environment("OMPI_COMM_WORLD_SIZE", 1),
            .by_mpirun = true};
  }
  const int rank =
      first_number_among({"PMIX_RANK", "PALS_RANKID", "PMI_RANK", "SLURM_PROCID"}).value_or(0);
  if (is_typed_in_step_shell(rank)) return {};
  if (environment("PALS_RANKID")) return {.rank = rank, .size = std::nullopt};
  if (environment("PMIX_RANK"))
    return {.rank = rank, .size = first_number_among({"SLURM_STEP_NUM_TASKS"})};
  const int size = first_number_among({"PMI_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1);
  return {
      .rank = size > 1 ? rank : 0, .size = size, .connected = size == 1 || environment("PMI_SIZE")};
}

}  // namespace

CpuQuota cpu_quota(const std::string& root) {
  CpuQuota tightest;
  std::ifstream memberships(root + "/proc/self/cgroup");
  // A line is `ID:CONTROLLERS:PATH`, and version 2 names no controllers.
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    const bool has_cpu = (',' + controllers + ',').find(",cpu,") != std::string::npos;
    if (!has_cpu && !controllers.empty()) continue;
    std::filesystem::path cgroup = root + (has_cpu ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup");
    tighten(tightest, cgroup);  // A container sees its own cgroup here.
    for (const std::filesystem::path& part : std::filesystem::path(path).relative_path())
      tighten(tightest, cgroup /= part);
  }
  return tightest;
}

Launch detect_launch(MpiUse use) {
  if (use == MpiUse::kNever) return {};
  Launch launch = launch_in_environment();
  if (use == MpiUse::kAlways)
    return {.rank = launch.rank, .size = std::nullopt, .by_mpirun = launch.by_mpirun};
  return launch;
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
          .launcher_cpus = launch.by_mpirun ? static_cast<int>(cpus_of(getppid()).size()) : 0,
          .quota = cpu_quota()};
}

std::vector<int> default_threads(const std::vector<Placement>& ranks) {
  std::map<std::pair<std::string, int>, int> users;
  std::map<std::pair<std::string, std::string>, int> members;
  for (const Placement& rank : ranks) {
    for (const int cpu : rank.cpus) ++users[{rank.host, cpu}];
    ++members[{rank.host, rank.quota.cgroup}];
  }
  std::map<std::string, double> spare;  // Fractions of a CPU pass to the host's next rank.
  std::vector<int> threads;
  for (const Placement& rank : ranks) {
    double own = 0;
    for (const int cpu : rank.cpus) own += 1.0 / users[{rank.host, cpu}];
    double& share = spare[rank.host];
    share += std::min(own, rank.quota.cpus / members[{rank.host, rank.quota.cgroup}]);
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
        "mpirun has bound the ranks to {} of the {} CPUs of {}; `mpirun --bind-to none` uses "
        "them all",
        used[rank.host].size(), rank.launcher_cpus, rank.host);
  }
  return std::nullopt;
}

}  // namespace ordq
