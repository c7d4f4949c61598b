#pragma once

// Records in and out of HDF5. A path such as "test/true" is a dataset, "test/true@about" is an
// attribute of it, and "@format" one of the file. Only one thread may call these functions, unless
// one says otherwise.

#include "core/record.hpp"

namespace ordq::hdf5 {

/// The bytes of an HDF5 file that holds the record, with checksums. They are built
/// in memory because HDF5 cannot recover from a failed write.
Bytes file_image(const Record& record, bool compressed = true);

/// Those of `paths` that the file has, a group with all within it.
/// Throws std::runtime_error if it is not HDF5 or is damaged.
Record read(const std::string& file, const Names& paths);

struct Entry {
  std::string path;
  bool is_group;
  Shape shape;  ///< Of a dataset.
};

// These two read other programs' files, and several threads may call them. They throw
// std::runtime_error, also if `path` is absent.

/// The members of a group, in the order of their creation if the file tracks it, and otherwise by
/// name; or the dataset itself.
std::vector<Entry> list(const std::string& file, const std::string& path);
Array read_dataset(const std::string& file, const std::string& path);

std::string library_version();

}  // namespace ordq::hdf5
