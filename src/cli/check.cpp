#include <fmt/format.h>

#include "cli/commands.hpp"
#include "store/checked_file.hpp"
#include "store/result.hpp"

namespace ordq::cli {

int check(const std::string& file) {
  const Schema& schema = schema_of(file);
  const Result result(file);
  fmt::print("{}: a valid {} file, version {}, of the study {}\n", file, schema.format,
             schema.version, ticked(result.name()));
  return kDone;
}

}  // namespace ordq::cli
