#pragma once

#include "table/formats/reader.hpp"

namespace ordq::formats {

/// For a format that is read as the CSV text which it converts to.
std::unique_ptr<TableReader> csv_reader(TextFile file, const FileRequest& request);

}  // namespace ordq::formats
