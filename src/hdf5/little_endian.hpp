#pragma once

#include <cstdint>
#include <ranges>
#include <string_view>

namespace ordq::hdf5 {

/// A number as HDF5's own structures store it. Bytes past the end count as zeros.
inline std::uint64_t little_endian(std::string_view bytes, std::size_t at, std::size_t width) {
  std::uint64_t number = 0;
  for (const char byte : std::views::reverse(bytes.substr(std::min(at, bytes.size()), width)))
    number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

}  // namespace ordq::hdf5
