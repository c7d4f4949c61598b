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

TEST_CASE("advice on binding comes only where CPUs lie unused") {
  const Placement first{.host = "a", .cpus = {0}, .launcher_cpus = 2};
  CHECK_CONTAINS(binding_advice({first}).value_or(""), "--bind-to none");
  CHECK_FALSE(binding_advice({first, {.host = "a", .cpus = {1}, .launcher_cpus = 2}}));
}

}  // namespace ordq::testing
