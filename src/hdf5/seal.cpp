#include "hdf5/seal.hpp"

#include <fcntl.h>

#include "core/file.hpp"
#include "core/key.hpp"
#include "hdf5/hdf5.hpp"
#include "hdf5/little_endian.hpp"

namespace ordq::hdf5 {
namespace {

constexpr std::string_view kSealPrefix = "ordq checksum 1 ";
constexpr std::string_view kTrailer = "\nend of an ordq file\n";

/// "HDF5 File Format Specification", II.A: version 2, with addresses of 8 bytes.
struct Superblock {
  static constexpr std::size_t kBytes = 48;
  static constexpr std::string_view kStart{"\x89HDF\r\n\x1a\n\x02\x08\x08"};

  explicit Superblock(std::string_view bytes)
      : is_as_ordq_writes(bytes.starts_with(kStart)),
        has_writer(little_endian(bytes, 11, 1) != 0),
        end_of_data(little_endian(bytes, 28, 8)) {}

  bool is_as_ordq_writes;
  bool has_writer;
  std::uint64_t end_of_data;
};

/// `read(offset, size)` gives a part of the file.
template <class Read>
std::string seal_text(std::uint64_t end_of_data, const Read& read) {
  constexpr std::uint64_t kBlockBytes = 1 << 16;
  Key key;
  for (std::uint64_t at = kSealBytes; at < end_of_data; at += kBlockBytes)
    key = key.with(read(at, std::min(kBlockBytes, end_of_data - at)));
  return std::string(kSealPrefix) + key.hex() + '\n';
}

}  // namespace

void seal(Bytes& image) {
  const auto part = [&](std::size_t at, std::size_t size) {
    return std::string_view(image).substr(at, size);
  };
  const Superblock superblock(part(kSealBytes, Superblock::kBytes));
  if (!superblock.is_as_ordq_writes || superblock.end_of_data > image.size())
    throw std::logic_error("HDF5 wrote a superblock of an unknown form");
  image.resize(superblock.end_of_data);
  const std::string text = seal_text(superblock.end_of_data, part);
  image.replace(0, text.size(), text);
  image += kTrailer;
}

bool has_intact_seal(const std::string& path) {
  const File file(path, O_RDONLY);
  const auto part = [&](std::uint64_t at, std::size_t size) {
    return file.read(static_cast<std::int64_t>(at), size);
  };
  const std::string user_block = part(0, kSealBytes);
  const Superblock superblock(part(kSealBytes, Superblock::kBytes));
  // The superblock has a checksum of its own, so HDF5 refuses one that only seems to say these.
  if (!user_block.starts_with(kSealPrefix) || !superblock.is_as_ordq_writes ||
      superblock.has_writer)
    return false;
  if (std::cmp_greater(superblock.end_of_data, file.size())) throw Refusal("it is cut short");
  if (user_block.starts_with(seal_text(superblock.end_of_data, part))) return true;
  if (std::cmp_equal(file.size(), superblock.end_of_data + kTrailer.size()))
    throw Refusal("its checksum is wrong");
  return false;
}

std::int64_t checksum_of(const Array& array) {
  Key key = Key().with(std::span<const std::int64_t>(array.shape));
  if (const auto* reals = std::get_if<Reals>(&array.values)) key = key.with(*reals);
  if (const auto* integers = std::get_if<Integers>(&array.values))
    key = key.with(std::span<const std::int64_t>(*integers));
  if (const auto* texts = std::get_if<Names>(&array.values)) {
    // HDF5 ends a text at its first NUL.
    for (const std::string_view text : *texts) key = key.with(text.substr(0, text.find('\0')));
  }
  return static_cast<std::int64_t>(key.low);
}

}  // namespace ordq::hdf5
