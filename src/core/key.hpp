#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace ordq {

/// A 128-bit hash of all that something depends on. It names work in the journal and seeds
/// generators, so neither depends on a grid position, a rank or a clock.
struct Key {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Key&) const = default;

  /// The key of these parts, in this order, within this key.
  template <class... Parts>
  [[nodiscard]] Key with(const Parts&... parts) const {
    Key key = *this;
    ((key = key.chain(parts)), ...);
    return key;
  }

  [[nodiscard]] std::string hex() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & high & low;
  }

 private:
  [[nodiscard]] Key chain(std::span<const std::byte> bytes) const;
  [[nodiscard]] Key chain(std::string_view text) const {
    return chain(std::as_bytes(std::span(text)));
  }
  [[nodiscard]] Key chain(std::span<const int> values) const {
    return chain(std::as_bytes(values));
  }
  [[nodiscard]] Key chain(std::span<const std::int64_t> values) const {
    return chain(std::as_bytes(values));
  }
  [[nodiscard]] Key chain(std::span<const double> values) const {
    return chain(std::as_bytes(values));
  }
  [[nodiscard]] Key chain(const Key& other) const { return with(other.high, other.low); }
  [[nodiscard]] Key chain(double value) const { return chain(std::span<const double>(&value, 1)); }
  [[nodiscard]] Key chain(std::integral auto value) const {
    const auto wide = static_cast<std::uint64_t>(value);
    return chain(std::as_bytes(std::span(&wide, 1)));
  }
};

}  // namespace ordq

template <>
struct std::hash<ordq::Key> {
  std::size_t operator()(const ordq::Key& key) const noexcept { return key.low; }
};
