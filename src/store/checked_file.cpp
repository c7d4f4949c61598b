#include "store/checked_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "core/error.hpp"
#include "core/file.hpp"

namespace ordq {
namespace {

std::string how_to_rewrite(const Schema& schema) {
  return schema.format == "ordq-model"
             ? "copy it again, or run `ordq fit` again"
             : "run its job again with `--overwrite`; the journal spares the work";
}

[[noreturn]] void refuse_file(const std::runtime_error& error, const std::string& path,
                              const std::string& how_to_replace) {
  const auto* refusal = dynamic_cast<const hdf5::Refusal*>(&error);
  if (refusal != nullptr && !refusal->fix().empty())
    throw InputError(fmt::format("cannot read the file: {}", error.what()), {.file = path},
                     refusal->fix());
  throw InputError(fmt::format("the file is damaged: {}", error.what()), {.file = path},
                   how_to_replace);
}

}  // namespace

CheckedFile::CheckedFile(const std::string& path, std::string_view format) : path_(path) {
  const Place place{.file = path};
  if (access(path.c_str(), R_OK) != 0) {
    throw InputError("cannot open the file: " + system_error_text(), place,
                     "give the output of `ordq fit` or of a finished `ordq run`; `ordq status` "
                     "tells how far one is");
  }
  if (!std::filesystem::is_regular_file(path))
    throw InputError("this is not a file", place, "give the output of `ordq run` or `ordq fit`");
  std::string claimed;
  std::int64_t version = 0;
  try {
    file_ = std::make_unique<hdf5::OwnFile>(path);
    const Record marks = file_->read({"@format", "@format_version"});
    claimed = marks.text("@format");
    version = marks.integer("@format_version");
  } catch (const hdf5::Refusal& refusal) {
    refuse_file(refusal, path,
                "copy it again, or write it again by `ordq fit` or `ordq run --overwrite`");
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("this is not an HDF5 file of ordq, or it is damaged ({})", error.what()), place,
        "give the output of `ordq run` or `ordq fit`");
  }
  for (const Schema& schema : all_schemas()) {
    if (schema.format == claimed && schema.version == version) schema_ = &schema;
  }
  if (schema_ == nullptr) {
    throw InputError(fmt::format("this ordq does not know version {} of the format {}", version,
                                 ticked(claimed)),
                     place, "read the file with the newer ordq that wrote it");
  }
  if (!format.empty() && claimed != format) {
    throw InputError(fmt::format("the file's format is `{}`", claimed), place,
                     fmt::format("give a file of the format `{}`", format));
  }
}

Record CheckedFile::read(const Names& paths) const {
  try {
    return file_->read(paths);
  } catch (const std::runtime_error& error) {
    refuse_file(error, path_, how_to_rewrite(*schema_));
  }
}

Record CheckedFile::read_valid(bool with_groups) const {
  Names paths = names_of(schema_->datasets);
  if (with_groups) paths.insert(paths.end(), schema_->groups.begin(), schema_->groups.end());
  Record record = read(paths);
  require_valid(*schema_, record, path_);
  return record;
}

Notices CheckedFile::warnings_of_changes(const Record& record) const {
  try {
    const Names changed = file_->changed_datasets(record);
    if (changed.empty()) return {};
    return {warning(fmt::format("{} was edited or is damaged: ordq wrote other values in {}", path_,
                                listed(changed)))};
  } catch (const std::runtime_error& error) {
    refuse_file(error, path_, how_to_rewrite(*schema_));
  }
}

void require_valid(const Schema& schema, const Record& record, const std::string& path,
                   const std::string& group) {
  const std::string where = group.empty() ? "" : fmt::format("in `/{}`, ", group);
  Problems problems;
  for (const std::string& violation : schema.violations(record))
    problems.add(where + violation, {.file = path}, how_to_rewrite(schema));
  problems.throw_if_any();
}

void check_and_annotate(const Schema& schema, Record& record) {
  if (const Names violations = schema.violations(record); !violations.empty())
    throw std::logic_error("the output would break its schema: " + violations.front());
  schema.annotate(record);
}

void write_checked(const std::string& path, const Schema& schema, Record& record) {
  check_and_annotate(schema, record);
  record.set("@format", schema.format);
  record.set("@format_version", schema.version);
  using enum hdf5::Widths;
  replace_file(path,
               hdf5::file_image(record, schema.format == "ordq-model" ? kNarrowest : k64Bits));
}

}  // namespace ordq
