// How an `Array` travels. Forests are most of what a study sends and journals, and their arrays
// hold mostly small integers, zeros and ones. Storing those in fewer bytes loses no bit.

#include <algorithm>
#include <bit>

#include "core/archive.hpp"

namespace ordq {
namespace {

template <class Narrow>
using Narrowed = std::vector<Narrow>;
using NarrowIntegers =
    std::variant<Narrowed<std::int8_t>, Narrowed<std::int16_t>, Narrowed<std::int32_t>, Integers>;

NarrowIntegers narrowest(const Integers& values) {
  std::uint64_t bits = 0;  // Of the magnitudes, in which -1 is 0.
  for (const std::int64_t value : values)
    bits |= static_cast<std::uint64_t>(value < 0 ? ~value : value);
  if (bits <= INT8_MAX) return Narrowed<std::int8_t>(values.begin(), values.end());
  if (bits <= INT16_MAX) return Narrowed<std::int16_t>(values.begin(), values.end());
  if (bits <= INT32_MAX) return Narrowed<std::int32_t>(values.begin(), values.end());
  return values;
}

void transfer(OutputArchive& archive, const Integers& values) {
  const NarrowIntegers narrow = narrowest(values);
  archive << narrow;
}

void transfer(InputArchive& archive, Integers& values) {
  NarrowIntegers narrow;
  archive >> narrow;
  std::visit([&](const auto& own) { values.assign(own.begin(), own.end()); }, narrow);
}

/// A real's tag is its value if that is +0 or 1. The other reals follow the tags.
constexpr std::uint8_t kOtherReal = 2;

std::uint8_t tag_of(double value) {
  if (std::bit_cast<std::uint64_t>(value) == 0) return 0;
  return value == 1 ? 1 : kOtherReal;
}

void transfer(OutputArchive& archive, const Reals& values) {
  std::vector<std::uint8_t> tags(values.size());
  std::ranges::transform(values, tags.begin(), tag_of);
  Reals others(values.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    others[count] = values[i];
    count += static_cast<std::size_t>(tags[i] == kOtherReal);
  }
  others.resize(count);
  archive << tags << others;
}

void transfer(InputArchive& archive, Reals& values) {
  std::vector<std::uint8_t> tags;
  Reals others;
  archive >> tags >> others;
  values.resize(tags.size());
  std::size_t next = 0;
  for (std::size_t i = 0; i < tags.size(); ++i)
    values[i] = tags[i] == kOtherReal ? others.at(next++) : tags[i];
}

template <class Archive>
void transfer(Archive& archive, Names& values) {
  archive & values;
}

}  // namespace

template <class Archive>
void Array::serialize(Archive& archive, unsigned /*version*/) {
  std::size_t type = values.index();
  archive & shape & type;
  if (type != values.index())
    values = std::array<decltype(values), 3>{Reals(), Integers(), Names()}.at(type);
  std::visit([&](auto& own) { transfer(archive, own); }, values);
}

template void Array::serialize(OutputArchive& archive, unsigned version);
template void Array::serialize(InputArchive& archive, unsigned version);

}  // namespace ordq
