#pragma once

// HDF5 files that follow a schema.

#include "core/message.hpp"
#include "store/schema.hpp"

namespace ordq {

/// The schema that the file claims. Throws InputError if it is not ordq's, or is too new.
const Schema& schema_of(const std::string& path);

/// Throws InputError if the file is of another format, is damaged or breaks its schema.
Record read_checked(const std::string& path, std::string_view format);

/// A warning if values that `read_checked` gave have changed since ordq wrote the file.
Notices warnings_of_changes(const Record& record, const std::string& path);

/// Throws InputError if the record, which was read from this group of the file, breaks the schema.
void require_valid(const Schema& schema, const Record& record, const std::string& path,
                   const std::string& group = "");

/// For a record that is to be written. Throws std::logic_error if it breaks the schema.
void check_and_annotate(const Schema& schema, Record& record);

/// Does that, and writes the record. The file appears whole or not at all.
void write_checked(const std::string& path, const Schema& schema, Record& record);

}  // namespace ordq
