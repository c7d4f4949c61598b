#pragma once

// A record as it travels to and from Python, where python/ordq_worker/channel.py reads it. Numbers
// take eight bytes in the machine's order. A text is its length and its bytes, padded to a multiple
// of eight. Each array is its path, its type, its number of axes, their extents, its number of
// values and those values.

#include "core/record.hpp"

namespace ordq {

/// With the length of the rest first.
Bytes frame_of(const Record& record);
/// From that rest. Throws std::runtime_error if it is malformed.
Record record_in(std::string_view frame);

}  // namespace ordq
