#pragma once

// Records in and out of HDF5. A path such as "test/true" is a dataset, "test/true@about" is an
// attribute of it, and "@format" one of the file. Only one thread may call these functions.

#include "core/record.hpp"

namespace ordq::hdf5 {

/// The bytes of an HDF5 file that holds the record, compressed and with checksums. They are built
/// in memory because HDF5 cannot recover from a failed write.
Bytes file_image(const Record& record);

/// Those of `paths` that the file has. Throws std::runtime_error if it is not HDF5 or is damaged.
Record read(const std::string& file, const Names& paths);

std::string library_version();

}  // namespace ordq::hdf5
