#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "core/key.hpp"
#include "hdf5/hdf5.hpp"
#include "hdf5/integrity.hpp"

namespace ordq::hdf5 {
namespace {

/// Variable-length UTF-8, which h5py reads as text.
Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, H5T_VARIABLE));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

/// Deflate is slow, and barely shortens estimates in full precision. So a result's large array of
/// reals is compressed only if a tenth of its values repeat the one before, as the NaNs of gaps do.
/// In a model, size matters more, and all arrays are compressed.
bool is_worth_compressing(const Array& array) {
  constexpr std::size_t kMostSmallValues = 32'768;
  const auto* reals = std::get_if<Reals>(&array.values);
  if (reals == nullptr || reals->size() <= kMostSmallValues) return true;
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < reals->size(); ++i)
    repeats += static_cast<std::size_t>(std::isnan((*reals)[i]) || (*reals)[i] == (*reals)[i - 1]);
  return 10 * repeats >= reals->size();
}

/// The narrowest type that holds all values of a large array exactly; otherwise `wide`.
hid_t narrowest_type(const Array& array, hid_t wide) {
  constexpr std::size_t kLeastValues = 1024;
  if (const auto* integers = std::get_if<Integers>(&array.values);
      integers != nullptr && integers->size() >= kLeastValues) {
    const auto [least, most] = std::ranges::minmax(*integers);
    const auto bits = std::bit_width(static_cast<std::uint64_t>(std::max(most, -(least + 1))));
    if (bits < 8) return H5T_NATIVE_INT8;
    if (bits < 16) return H5T_NATIVE_INT16;
    if (bits < 32) return H5T_NATIVE_INT32;
  }
  const auto* reals = std::get_if<Reals>(&array.values);
  const auto is_single = [](double value) { return static_cast<float>(value) == value; };
  return reals != nullptr && reals->size() >= kLeastValues && std::ranges::all_of(*reals, is_single)
             ? H5T_NATIVE_FLOAT
             : wide;
}

/// An array in the form that HDF5 takes.
class Buffer {
 public:
  explicit Buffer(const Array& array)
      : array_(array),
        dimensions_(array.shape.begin(), array.shape.end()),
        space_(H5Screate_simple(count_of(dimensions_), dimensions_.data(), nullptr)),
        type_(type_of(array)) {
    std::visit([&](const auto& values) { data_ = values.data(); }, array.values);
    if (const auto* texts = std::get_if<Names>(&array.values)) {
      for (const std::string& text : *texts) pointers_.push_back(text.c_str());
      data_ = static_cast<const void*>(pointers_.data());
    }
  }

  [[nodiscard]] Handle write_dataset(hid_t group, const char* name, Widths widths) const {
    const hid_t stored = widths == Widths::kNarrowest ? narrowest_type(array_, type_) : type_;
    Handle dataset(
        H5Dcreate2(group, name, stored, space_, H5P_DEFAULT, layout(widths), H5P_DEFAULT));
    if (!empty()) checked(H5Dwrite(dataset, type_, H5S_ALL, H5S_ALL, H5P_DEFAULT, data_));
    return dataset;
  }

  void write_attribute(hid_t owner, const char* name) const {
    const Handle attribute(H5Acreate2(owner, name, type_, space_, H5P_DEFAULT, H5P_DEFAULT));
    if (!empty()) checked(H5Awrite(attribute, type_, data_));
  }

 private:
  static Handle type_of(const Array& array) {
    if (std::holds_alternative<Names>(array.values)) return text_type();
    return Handle(H5Tcopy(std::holds_alternative<Reals>(array.values) ? H5T_NATIVE_DOUBLE
                                                                      : H5T_NATIVE_INT64));
  }

  [[nodiscard]] bool empty() const { return std::ranges::count(dimensions_, 0) > 0; }

  [[nodiscard]] Handle layout(Widths widths) const {
    Handle properties(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_obj_track_times(properties, false));
    if (dimensions_.empty() || empty() || !pointers_.empty()) return properties;
    // An index of chunks takes over 2 KB, so a small array lies in its header, which has a
    // checksum.
    constexpr Index kMostCompactValues = 512;
    if (std::visit([](const auto& own) { return std::ssize(own); }, array_.values) <=
        kMostCompactValues) {
      checked(H5Pset_layout(properties, H5D_COMPACT));
      return properties;
    }
    // Chunks fill from the last axis, up to 512 KiB, which fits a reader's default cache.
    std::vector<hsize_t> chunk = dimensions_;
    hsize_t room = 65536;
    for (hsize_t& extent : std::views::reverse(chunk)) {
      // Equal parts, because HDF5 pads the last chunk to the full size.
      const hsize_t parts = (extent + room - 1) / room;
      extent = (extent + parts - 1) / parts;
      room /= extent;
    }
    checked(H5Pset_chunk(properties, count_of(chunk), chunk.data()));
    if (widths == Widths::kNarrowest || is_worth_compressing(array_)) {
      checked(H5Pset_shuffle(properties));
      checked(H5Pset_deflate(properties, 1));
    }
    checked(H5Pset_fletcher32(properties));
    return properties;
  }

  const Array& array_;
  std::vector<hsize_t> dimensions_;
  Handle space_;
  Handle type_;
  std::vector<const char*> pointers_;
  const void* data_ = nullptr;
};

/// Makes the in-memory driver keep its file in `image`, where it outlasts the closing.
/// H5Fget_file_image would not do: in HDF5 1.10 it leaves a wrong checksum on the superblock.
void keep_file_in(Bytes& image, hid_t access) {
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.udata = &image;
  callbacks.udata_copy = [](void* same) { return same; };
  callbacks.udata_free = [](void*) { return herr_t{0}; };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) { return herr_t{0}; };
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t,
                               void* bytes) -> void* {
    try {
      static_cast<Bytes*>(bytes)->resize(size);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
    return static_cast<Bytes*>(bytes)->data();
  };
  checked(H5Pset_fapl_core(access, 4096, false));
  checked(H5Pset_file_image_callbacks(access, &callbacks));
}

class RecordWriter {
 public:
  RecordWriter(const Record& record, hid_t file, Widths widths) : record_(record), widths_(widths) {
    open_.emplace_back("", Handle(H5Gopen2(file, "/", H5P_DEFAULT)));
    // The groups that HDF5 would create by itself hold the time, so equal files would differ.
    checked(H5Pset_obj_track_times(group_properties_, false));
  }

  void write() {
    write_attributes("", open_.front().second);
    for (const auto& [path, array] : record_.arrays()) {
      if (path.find('@') == std::string::npos) write_dataset(path, array);
    }
  }

 private:
  [[nodiscard]] auto attributes_of(const std::string& path) const {
    const auto& all = record_.arrays();
    return std::ranges::subrange(all.lower_bound(path + '@'),
                                 all.lower_bound(path + char{'@' + 1}));
  }

  void write_attributes(const std::string& path, hid_t owner) const {
    for (const auto& [name, array] : attributes_of(path))
      Buffer(array).write_attribute(owner, &name[path.size() + 1]);
  }

  /// Creates the groups above a dataset. Paths come sorted, so a group that is left is complete.
  void enter_groups(const std::string& path) {
    while (!path.starts_with(open_.back().first)) open_.pop_back();
    for (std::size_t end = 0;
         (end = path.find('/', open_.back().first.size())) != std::string::npos;) {
      const std::string prefix = path.substr(0, end + 1);
      open_.emplace_back(prefix,
                         Handle(H5Gcreate2(open_.back().second, &prefix[open_.back().first.size()],
                                           H5P_DEFAULT, group_properties_, H5P_DEFAULT)));
    }
  }

  void write_dataset(const std::string& path, const Array& array) {
    enter_groups(path);
    const auto& [prefix, group] = open_.back();
    const char* name = &path[prefix.size()];
    const std::int64_t checksum = checksum_of(array);
    Key content = Key().with(array.values.index(), checksum);
    for (const auto& [attribute, value] : attributes_of(path))
      content = content.with(attribute.substr(path.size()), checksum_of(value));
    const auto [first, is_new] = first_paths_.try_emplace(content, path);
    if (!is_new && !attributes_of(path).empty()) {
      checked(H5Lcreate_hard(open_.front().second, first->second.c_str(), group, name, H5P_DEFAULT,
                             H5P_DEFAULT));
      return;
    }
    const Handle dataset = Buffer(array).write_dataset(group, name, widths_);
    Buffer({.shape = {}, .values = Integers{checksum}})
        .write_attribute(dataset, kChecksumAttribute);
    write_attributes(path, dataset);
  }

  const Record& record_;
  Widths widths_;
  Handle group_properties_{H5Pcreate(H5P_GROUP_CREATE)};
  std::vector<std::pair<std::string, Handle>> open_;  ///< The groups from the root on, by prefix.
  std::map<Key, std::string> first_paths_;
};

void write_record(const Record& record, hid_t access, Widths widths) {
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  checked(H5Pset_userblock(creation, kSealBytes));
  const Handle file(H5Fcreate("ordq-image-in-memory", H5F_ACC_TRUNC, creation, access));
  RecordWriter(record, file, widths).write();
  checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
}

}  // namespace

Bytes file_image(const Record& record, Widths widths) {
  // Room for all values as they are avoids copies as the image grows. Unused pages cost nothing.
  std::size_t values = 0;
  for (const auto& [path, array] : record.arrays())
    values += std::visit([](const auto& own) { return own.size(); }, array.values);
  Bytes image;
  image.reserve(values * sizeof(double) * 5 / 4);
  run_exclusively([&] {
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    keep_file_in(image, access);
    // This version has checksums on its metadata.
    checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    write_record(record, access, widths);
  });
  seal(image);
  return image;
}

}  // namespace ordq::hdf5
