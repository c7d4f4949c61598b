#pragma once

// Finds the damage that HDF5 does not notice. The checks throw Refusal.

#include <map>

#include "core/file.hpp"
#include "core/record.hpp"
#include "hdf5/library.hpp"

namespace ordq::hdf5 {

// The seal is a checksum of a whole file, which is tested before HDF5 parses a byte of it.
//
//   | user block: the seal | HDF5's data, which the checksum covers | a trailer |
//
// HDF5's readers ignore both ends. Its writers keep the user block, but cut a file off where its
// data end. So a wrong checksum means damage while the trailer is there, and an edit once it is
// gone.

inline constexpr std::size_t kSealBytes = 512;  // The smallest user block.

/// The image has an empty user block of `kSealBytes`.
void seal(Bytes& image);

/// Whether the file is just as ordq wrote it. It is not if an earlier release wrote it, or if
/// another program has changed it through HDF5. Throws Refusal if it is damaged.
bool has_intact_seal(const std::string& path);

/// A checksum of a dataset's values, which outlasts an edit elsewhere in its file, and `h5repack`.
std::int64_t checksum_of(const Array& array);
inline constexpr const char* kChecksumAttribute = "checksum";

/// The file must be large enough for the values that the dataset declares.
void require_plausible_size(hid_t dataset);

/// The index of the chunks has no checksum, and HDF5 gives zeros for a chunk that it lacks.
void require_every_chunk(hid_t dataset);

/// The "global heaps" in which a file keeps text of variable length. They have no checksum, and no
/// call of HDF5 validates them: a zeroed one makes it loop for ever, and a wrong reference makes it
/// crash. So without a seal this reads them first, by section III.E of the "HDF5 File Format
/// Specification".
class TextHeaps {
 public:
  /// Whether the file has addresses and lengths of 8 bytes, as is usual.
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
