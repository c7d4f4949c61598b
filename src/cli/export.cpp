#include "cli/commands.hpp"
#include "report/estimates.hpp"

namespace ordq::cli {

int export_estimates(const std::string& file) {
  write_estimates(Result(file), stdout);
  return kDone;
}

}  // namespace ordq::cli
