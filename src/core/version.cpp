#include "core/version.hpp"

namespace ordq {

std::string version() { return ORDQ_VERSION; }

}  // namespace ordq
