#include <fmt/format.h>

#include "cli/commands.hpp"
#include "store/checked_file.hpp"
#include "store/model_file.hpp"
#include "store/result_file.hpp"

namespace ordq::cli {

int check(const std::string& file) {
  const Schema& schema = schema_of(file);
  const std::string content = schema.format == kModelFormat
                                  ? read_model(file).recipe.text()
                                  : "the study " + ticked(read_result_file(file).name);
  fmt::print("{}: a valid {} file, version {}, of {}\n", file, schema.format, schema.version,
             content);
  return kDone;
}

}  // namespace ordq::cli
