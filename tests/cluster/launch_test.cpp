#include "cluster/launch.hpp"

#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("ranks divide the CPUs that they share, host by host") {
  const Placement node{.host = "a", .cpus = all_items(8)};
  CHECK(default_threads({node}) == std::vector{8});
  CHECK(default_threads({node, node, node}) == std::vector{2, 3, 3});
  CHECK(default_threads(std::vector(9, node)) == std::vector(9, 1));
  CHECK(default_threads({node, {.host = "b", .cpus = {0, 1}}, {.host = "b", .cpus = {2}}}) ==
        std::vector{8, 2, 1});
}

TEST_CASE("the tightest quota of a cgroup and its parents bounds the threads of its ranks") {
  const Scratch root;
  const auto write = [&](const std::string& path, std::string_view text) {
    std::filesystem::create_directories(std::filesystem::path(root.path(path)).parent_path());
    static_cast<void>(root.write(path, text));
  };
  write("proc/self/cgroup", "0::/jobs/mine\n");
  write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  CHECK(std::isinf(cpu_quota(root.path("")).cpus));
  write("sys/fs/cgroup/jobs/cpu.max", "450000 100000\n");
  const Placement limited{.host = "a", .cpus = all_items(64), .quota = cpu_quota(root.path(""))};
  CHECK(default_threads({limited}) == std::vector{4});
  CHECK(default_threads({limited, limited}) == std::vector{2, 2});

  write("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/mine\n");
  write("sys/fs/cgroup/cpu/mine/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/mine/cpu.cfs_quota_us", "-1\n");
  CHECK(std::isinf(cpu_quota(root.path("")).cpus));
  write("sys/fs/cgroup/cpu/mine/cpu.cfs_quota_us", "50000\n");
  CHECK(cpu_quota(root.path("")).cpus == 0.5);
}

TEST_CASE("advice on binding comes only where CPUs lie unused") {
  const Placement first{.host = "a", .cpus = {0}, .launcher_cpus = 2};
  CHECK_CONTAINS(binding_advice({first}).value_or(""), "--bind-to none");
  CHECK_FALSE(binding_advice({first, {.host = "a", .cpus = {1}, .launcher_cpus = 2}}));
}

}  // namespace ordq::testing
