#include "cluster/cpu_quota.hpp"

#include <filesystem>
#include <fstream>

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

}  // namespace ordq
