#pragma once

// Where a dataset's values lie. HDF5 gives zeros for those that it cannot find, and reads any file
// that a dataset names. These checks throw Refusal.

#include "hdf5/handle.hpp"

namespace ordq::hdf5 {

/// For ordq's own files: the values are in this file, and it is large enough to hold them.
void require_values_within_file(hid_t dataset);

/// For those of them without an intact seal, since the index of the chunks has no checksum.
void require_every_chunk(hid_t dataset);

/// For other programs' files: what a virtual dataset or external storage names is there in full.
void require_sources(hid_t dataset);

/// Explains a failed read, if this HDF5 library lacks one of the dataset's filters.
void require_known_filters(hid_t dataset);

/// What a file of ordq gets for reaching into another file.
[[noreturn]] void refuse_other_file(const char* means);

}  // namespace ordq::hdf5
