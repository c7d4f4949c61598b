#include "cluster/world.hpp"

namespace ordq {

std::unique_ptr<World> start_world() { return nullptr; }

std::optional<std::string> mpi_version() { return std::nullopt; }

}  // namespace ordq
