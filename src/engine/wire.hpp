#pragma once

// Bundles and their reports as bytes.

#include "engine/bundle.hpp"

namespace ordq {

/// Large artifacts travel beside the body, so that they are not copied into it.
struct Packet {
  Bytes body{};
  std::vector<SharedBytes> attachments{};
};

using Operations = std::span<const Operation* const>;

Packet pack_bundle(Bundle bundle);
/// Throws std::runtime_error if its operation is not among these.
Bundle unpack_bundle(Packet packet, Operations operations);

Packet pack_report(BundleReport report);
BundleReport unpack_report(Packet packet);

}  // namespace ordq
