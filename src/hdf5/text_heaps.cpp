#include "hdf5/text_heaps.hpp"

#include <fcntl.h>

#include "hdf5/hdf5.hpp"
#include "hdf5/library.hpp"
#include "hdf5/little_endian.hpp"

namespace ordq::hdf5 {
namespace {

constexpr std::string_view kHeapSignature = "GCOL\x01";
constexpr std::uint64_t kLeastHeapBytes = 4096;
constexpr std::uint64_t kHeaderBytes = 16;  // Of a heap, and of each object in it.
constexpr std::uint64_t kReferenceBytes = 16;

void require_sound_text(bool sound) {
  if (!sound) throw Refusal("a block of its text is corrupt");
}

}  // namespace

bool TextHeaps::can_check(hid_t file) {
  std::size_t address_bytes = 0;
  std::size_t length_bytes = 0;
  checked(H5Pget_sizes(Handle(H5Fget_create_plist(file)), &address_bytes, &length_bytes));
  return address_bytes == 8 && length_bytes == 8 && !is_open_in_host(file);
}

TextHeaps::TextHeaps(hid_t file) : file_(file_name_of(file), O_RDONLY), size_(file_.size()) {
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
