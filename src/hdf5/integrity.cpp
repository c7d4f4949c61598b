#include "hdf5/integrity.hpp"

#include <fcntl.h>

#include <ranges>

#include "core/key.hpp"
#include "hdf5/hdf5.hpp"
#include "hdf5/values.hpp"

namespace ordq::hdf5 {
namespace {

constexpr std::string_view kSealPrefix = "ordq checksum 1 ";
constexpr std::string_view kTrailer = "\nend of an ordq file\n";

constexpr std::string_view kHeapSignature = "GCOL\x01";
constexpr std::uint64_t kLeastHeapBytes = 4096;
constexpr std::uint64_t kHeaderBytes = 16;  // Of a heap, and of each object in it.
constexpr std::uint64_t kReferenceBytes = 16;

/// A number as HDF5's own structures store it. Bytes past the end count as zeros.
std::uint64_t little_endian(std::string_view bytes, std::size_t at, std::size_t width) {
  std::uint64_t number = 0;
  for (const char byte : std::views::reverse(bytes.substr(std::min(at, bytes.size()), width)))
    number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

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

std::string path_of(hid_t file) {
  std::string path(checked(H5Fget_name(file, nullptr, 0)), '\0');
  checked(H5Fget_name(file, path.data(), path.size() + 1));
  return path;
}

void require_sound_text(bool sound) {
  if (!sound) throw Refusal("a block of its text is corrupt");
}

/// Steps to the corner of the next chunk. False after the last one.
bool next_chunk(std::vector<hsize_t>& corner, const std::vector<hsize_t>& chunk,
                const Shape& shape) {
  for (std::size_t axis = corner.size(); axis-- > 0; corner[axis] = 0) {
    corner[axis] += chunk[axis];
    if (std::cmp_less(corner[axis], shape[axis])) return true;
  }
  return false;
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

void require_plausible_size(hid_t dataset) {
  constexpr double kMostInflation = 1032;  // That of deflate, by zlib's technical details.
  hsize_t file_bytes = 0;
  checked(H5Fget_filesize(Handle(H5Iget_file_id(dataset)), &file_bytes));
  const hsize_t stored = H5Dget_storage_size(dataset);
  const double declared = count_of_values(shape_of(Handle(H5Dget_space(dataset)))) *
                          static_cast<double>(H5Tget_size(Handle(H5Dget_type(dataset))));
  const bool is_filtered = checked(H5Pget_nfilters(Handle(H5Dget_create_plist(dataset)))) > 0;
  if (stored > file_bytes ||
      declared > (is_filtered ? kMostInflation : 1) * static_cast<double>(stored))
    throw Refusal("it declares more values than the file holds");
}

void require_every_chunk(hid_t dataset) {
  constexpr hsize_t kFletcherBytes = 4;
  const Handle creation(H5Dget_create_plist(dataset));
  const Shape shape = shape_of(Handle(H5Dget_space(dataset)));
  if (H5Pget_layout(creation) != H5D_CHUNKED || count_of_values(shape) == 0) return;
  std::vector<hsize_t> chunk(shape.size());
  checked(H5Pget_chunk(creation, count_of(chunk), chunk.data()));
  const bool has_checksum = H5Pget_filter_by_id2(creation, H5Z_FILTER_FLETCHER32, nullptr, nullptr,
                                                 nullptr, 0, nullptr, nullptr) >= 0;
  std::vector<hsize_t> corner(shape.size());
  Bytes bytes;
  for (bool more = true; more; more = next_chunk(corner, chunk, shape)) {
    hsize_t size = 0;
    if (H5Dget_chunk_storage_size(dataset, corner.data(), &size) < 0 ||
        size <= (has_checksum ? kFletcherBytes : 0))
      throw Refusal("some of its values are missing");
    if (!has_checksum) continue;
    std::uint32_t skipped_filters = 0;
    bytes.resize(size);
    checked(H5Dread_chunk(dataset, H5P_DEFAULT, corner.data(), &skipped_filters, bytes.data()));
    if (skipped_filters != 0) throw Refusal("the index of its values is corrupt");
  }
}

bool TextHeaps::can_check(hid_t file) {
  std::size_t address_bytes = 0;
  std::size_t length_bytes = 0;
  checked(H5Pget_sizes(Handle(H5Fget_create_plist(file)), &address_bytes, &length_bytes));
  return address_bytes == 8 && length_bytes == 8;
}

TextHeaps::TextHeaps(hid_t file) : file_(path_of(file), O_RDONLY), size_(file_.size()) {
  checked(H5Pget_userblock(Handle(H5Fget_create_plist(file)), &base_));
}

const TextHeaps::Lengths& TextHeaps::heap_at(std::uint64_t offset) {
  if (const auto known = heaps_.find(offset); known != heaps_.end()) return known->second;
  require_sound_text(offset < size_);
  const std::string header = file_.read(static_cast<std::int64_t>(offset), kHeaderBytes);
  const std::uint64_t size = little_endian(header, 8, 8);
  require_sound_text(header.starts_with(kHeapSignature) && size >= kLeastHeapBytes &&
                     size <= size_ - offset);
  const std::string heap = file_.read(static_cast<std::int64_t>(offset), size);
  Lengths lengths;
  for (std::uint64_t at = kHeaderBytes; at + kHeaderBytes <= size;) {
    const std::uint64_t index = little_endian(heap, at, 2);
    const std::uint64_t length = little_endian(heap, at + 8, 8);
    if (index == 0) {  // The free space, which comes last and counts its own header.
      require_sound_text(length == size - at);
      break;
    }
    require_sound_text(length <= size - at - kHeaderBytes && lengths.emplace(index, length).second);
    at += kHeaderBytes + (length + 7) / 8 * 8;
  }
  return heaps_[offset] = std::move(lengths);
}

void TextHeaps::require_all_sound() {
  constexpr std::uint64_t kBlockBytes = 1 << 20;
  for (std::uint64_t start = base_; start < size_; start += kBlockBytes) {
    const std::string block =
        file_.read(static_cast<std::int64_t>(start), kBlockBytes + kHeaderBytes);
    for (std::size_t at = 0; (at = block.find(kHeapSignature, at)) < kBlockBytes; ++at) {
      // Numbers may spell the signature by chance, but hardly its reserved zeros or a size too.
      if (little_endian(block, at + 5, 3) != 0 && little_endian(block, at + 8, 8) > size_) continue;
      heap_at(start + at);
    }
  }
}

std::size_t TextHeaps::follow_references(hid_t dataset) {
  const haddr_t offset = H5Dget_offset(dataset);
  if (H5Tis_variable_str(Handle(H5Dget_type(dataset))) <= 0 || offset == HADDR_UNDEF ||
      H5Dget_storage_size(dataset) == 0)
    return 0;
  const std::uint64_t count = checked(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))));
  require_sound_text(offset < size_ && count <= (size_ - offset) / kReferenceBytes);
  const std::string references =
      file_.read(static_cast<std::int64_t>(offset), count * kReferenceBytes);
  std::size_t nulls = 0;
  for (std::size_t at = 0; at < references.size(); at += kReferenceBytes) {
    const std::uint64_t address = little_endian(references, at + 4, 8);
    if (address == 0) {
      ++nulls;
      continue;
    }
    const Lengths& heap = heap_at(base_ + address);
    const auto text = heap.find(little_endian(references, at + 12, 4));
    require_sound_text(text != heap.end() && text->second == little_endian(references, at, 4));
  }
  return nulls;
}

}  // namespace ordq::hdf5
