#pragma once

// HDF5 files that follow a schema.

#include <memory>

#include "core/message.hpp"
#include "hdf5/hdf5.hpp"
#include "store/schema.hpp"

namespace ordq {

/// Each call throws InputError if the file is damaged.
class CheckedFile {
 public:
  /// Also if it is not ordq's, is too new, or is not of the `format`, where one is given.
  explicit CheckedFile(const std::string& path, std::string_view format = "");

  /// The one that the file claims.
  [[nodiscard]] const Schema& schema() const { return *schema_; }
  /// As `hdf5::read`.
  [[nodiscard]] Record read(const Names& paths) const;
  /// The schema's datasets, with or without its groups. Throws InputError if they break it.
  [[nodiscard]] Record read_valid(bool with_groups = true) const;
  /// A warning if values that were read have changed since ordq wrote the file.
  [[nodiscard]] Notices warnings_of_changes(const Record& record) const;

 private:
  std::string path_;
  const Schema* schema_ = nullptr;
  std::unique_ptr<hdf5::OwnFile> file_;
};

/// Throws InputError if the record, which was read from this group of the file, breaks the schema.
void require_valid(const Schema& schema, const Record& record, const std::string& path,
                   const std::string& group = "");

/// For a record that is to be written. Throws std::logic_error if it breaks the schema.
void check_and_annotate(const Schema& schema, Record& record);

/// Does that, and writes the record. The file appears whole or not at all.
void write_checked(const std::string& path, const Schema& schema, Record& record);

}  // namespace ordq
