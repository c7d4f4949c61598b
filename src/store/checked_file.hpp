#pragma once

// HDF5 files that follow a schema.

#include "store/schema.hpp"

namespace ordq {

/// The schema that the file claims. Throws InputError if it is not ordq's, or is too new.
const Schema& schema_of(const std::string& path);

/// Throws InputError if the file is of another format, is damaged or breaks its schema.
Record read_checked(const std::string& path, std::string_view format);

/// Annotates the record, and writes it in the latest version of the format.
/// The file appears whole or not at all.
void write_checked(const std::string& path, std::string_view format, Record& record);

}  // namespace ordq
