#include <fmt/format.h>

#include "cli/flags.hpp"
#include "store/checked_file.hpp"
#include "store/model_file.hpp"
#include "store/result_file.hpp"

namespace ordq::cli {
namespace {

std::string study_in(const std::string& path) {
  const ResultFile file = read_result_file(path);
  print(file.warnings);
  return "the study " + ticked(file.name);
}

int check(const std::string& file) {
  const Schema schema = CheckedFile(file).schema();
  const std::string content =
      schema.format == kModelFormat ? read_model(file).description() : study_in(file);
  fmt::print("{}: a valid {} file, version {}, of {}\n", file, schema.format, schema.version,
             content);
  return kDone;
}

OptionTable check_arguments(std::string& file) {
  return {positional("FILE.h5", &file, "A result or a model")};
}

}  // namespace

Command check_command() {
  return command("check", "Check a file against its schema", check_arguments, check);
}

}  // namespace ordq::cli
