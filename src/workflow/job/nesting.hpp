#pragma once

#include <optional>
#include <string_view>

namespace ordq {

inline constexpr int kDeepestNesting = 32;

/// The offset in a TOML text at which a dotted key has more than `kDeepestNesting` parts, or at
/// which more brackets than that are open. toml++ recurses once for each part of a key, without a
/// limit, so this must be asked first.
std::optional<std::size_t> find_deep_nesting(std::string_view toml);

}  // namespace ordq
