#include "store/checked_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "core/error.hpp"
#include "core/file.hpp"
#include "hdf5/hdf5.hpp"

namespace ordq {
namespace {

constexpr const char* kRewrite =
    "run its job again with `--overwrite`; the journal spares the work";

}  // namespace

const Schema& schema_of(const std::string& path) {
  const Place place{.file = path};
  if (access(path.c_str(), R_OK) != 0) {
    throw InputError(
        "cannot open the file: " + system_error_text(), place,
        "give the output of a finished `ordq run`; `ordq status` tells how far one is");
  }
  if (!std::filesystem::is_regular_file(path))
    throw InputError("this is not a file", place, "give the output of `ordq run`");
  std::string format;
  std::int64_t version = 0;
  try {
    const Record marks = hdf5::read(path, {"@format", "@format_version"});
    format = marks.text("@format");
    version = marks.integer("@format_version");
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("this is not an HDF5 file of ordq, or it is damaged ({})", error.what()), place,
        "give the output of `ordq run`");
  }
  for (const Schema& schema : all_schemas()) {
    if (schema.format == format && schema.version == version) return schema;
  }
  throw InputError(
      fmt::format("this ordq does not know version {} of the format {}", version, ticked(format)),
      place, "read the file with the newer ordq that wrote it");
}

Record read_checked(const std::string& path, std::string_view format) {
  const Schema& schema = schema_of(path);
  if (schema.format != format) {
    throw InputError(fmt::format("the file's format is `{}`", schema.format), {.file = path},
                     fmt::format("give a file of the format `{}`", format));
  }
  Record record;
  try {
    record = hdf5::read(path, names_of(schema.datasets));
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("the file is damaged: {}", error.what()), {.file = path},
                     kRewrite);
  }
  Problems problems;
  for (const std::string& violation : schema.violations(record))
    problems.add(violation, {.file = path}, kRewrite);
  problems.throw_if_any();
  return record;
}

void write_checked(const std::string& path, std::string_view format, Record& record) {
  const Schema& schema = current_schema(format);
  if (const Names violations = schema.violations(record); !violations.empty()) {
    throw std::logic_error("the output would break its schema: " + violations.front());
  }
  schema.annotate(record);
  replace_file(path, hdf5::file_image(record));
}

}  // namespace ordq
