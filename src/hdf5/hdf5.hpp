#pragma once

// Records in and out of HDF5. A path such as "test/true" is a dataset, "test/true@about" is an
// attribute of it, and "@format" one of the file. Threads may call these functions, and take turns.

#include <stdexcept>

#include "core/record.hpp"

namespace ordq::hdf5 {

/// A refusal whose cause ordq knows. Other failures are std::runtime_error, in HDF5's own words.
class Refusal : public std::runtime_error {
 public:
  /// Without a `fix`, the file is damaged.
  explicit Refusal(const std::string& cause, std::string fix = "")
      : std::runtime_error(cause), fix_(std::move(fix)) {}
  [[nodiscard]] const std::string& fix() const { return fix_; }

 private:
  std::string fix_;
};

// ordq's own files.

/// Whether an array is stored in the narrowest type that holds its values exactly. Results keep 64
/// bits, because users compute with them, and NumPy's arithmetic on narrow integers overflows.
enum class Widths : std::uint8_t { k64Bits, kNarrowest };

/// The bytes of an HDF5 file that holds the record, with checksums. They are built
/// in memory because HDF5 cannot recover from a failed write. A dataset that has attributes, and
/// equals an earlier one in those and in its values, is a hard link to it.
Bytes file_image(const Record& record, Widths widths = Widths::k64Bits);

/// A file whose seal is checked once for all reads. Each call throws std::runtime_error if it is
/// not HDF5 or is damaged.
class OwnFile {
 public:
  explicit OwnFile(std::string path);

  /// Those of `paths` that the file has, a group with all within it. It reads no other file.
  [[nodiscard]] Record read(const Names& paths) const;
  /// The datasets of a record, as `read` gave it, whose values are not those that ordq wrote. Only
  /// a file that another program has rewritten can have any.
  [[nodiscard]] Names changed_datasets(const Record& record) const;

 private:
  std::string path_;
  bool sealed_;
};

inline Record read(const std::string& file, const Names& paths) {
  return OwnFile(file).read(paths);
}

// Other programs' files. These throw std::runtime_error, also if `path` is absent.

struct Entry {
  std::string path;
  bool is_group;
  Shape shape;  ///< Of a dataset.
};

/// The members of a group, in the order of their creation if the file tracks it, and otherwise by
/// name; or the dataset itself.
std::vector<Entry> list(const std::string& file, const std::string& path);
Array read_dataset(const std::string& file, const std::string& path);
bool has_attribute(const std::string& file, const std::string& path, const std::string& name);

std::string library_version();

/// HDF5's exit handler prints pages of errors after a damaged file. This concerns the whole
/// process, so only a program may call it, and before all else.
void skip_exit_handler();

}  // namespace ordq::hdf5
