#pragma once

// A checksum of a whole file, which is tested before HDF5 parses a byte of it.
//
//   | user block: the seal | HDF5's data, which the checksum covers | a trailer |
//
// HDF5's readers ignore both ends. Its writers keep the user block, but cut a file off where its
// data end. So a wrong checksum means damage while the trailer is there, and an edit once it is
// gone.

#include "core/record.hpp"

namespace ordq::hdf5 {

inline constexpr std::size_t kSealBytes = 512;  // The smallest user block.

/// The image has an empty user block of `kSealBytes`.
void seal(Bytes& image);

/// Whether the file is just as ordq wrote it. It is not if an earlier release wrote it, or if
/// another program has changed it through HDF5. Throws Refusal if it is damaged.
bool has_intact_seal(const std::string& path);

/// A checksum of a dataset's values, which outlasts an edit elsewhere in its file, and `h5repack`.
std::int64_t checksum_of(const Array& array);
inline constexpr const char* kChecksumAttribute = "checksum";

}  // namespace ordq::hdf5
