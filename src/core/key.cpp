#include "core/key.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <array>

namespace ordq {

Key Key::chain(std::span<const std::byte> bytes) const {
  const XXH128_hash_t part = XXH3_128bits(bytes.data(), bytes.size());
  const std::array<std::uint64_t, 4> both{high, low, part.high64, part.low64};
  const XXH128_hash_t joined = XXH3_128bits(both.data(), sizeof both);
  return {.high = joined.high64, .low = joined.low64};
}

std::string Key::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

}  // namespace ordq
