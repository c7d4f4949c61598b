#pragma once

#include <map>

#include "core/file.hpp"
#include "hdf5/handle.hpp"

namespace ordq::hdf5 {

/// The "global heaps" in which a file keeps text of variable length. They have no checksum, and
/// HDF5 trusts them: a zeroed one makes it loop for ever, and a wrong reference makes it crash. So
/// this reads them first, by section III.E of the "HDF5 File Format Specification".
/// Its checks throw Refusal.
class TextHeaps {
 public:
  /// Whether the bytes on disk are the file as HDF5 sees it, and have the usual widths.
  static bool can_check(hid_t file);
  explicit TextHeaps(hid_t file);

  /// Searches the whole file for heaps, since HDF5 does not tell which of them an attribute uses.
  void require_all_sound();
  /// Follows the references of a contiguous dataset of text. Returns how many of them are null.
  std::size_t follow_references(hid_t dataset);

 private:
  using Lengths = std::map<std::uint64_t, std::uint64_t>;  ///< Of each text, by its index.

  const Lengths& heap_at(std::uint64_t offset);

  File file_;
  std::uint64_t size_;
  hsize_t base_ = 0;  ///< The offset from which addresses count.
  std::map<std::uint64_t, Lengths> heaps_;
};

}  // namespace ordq::hdf5
