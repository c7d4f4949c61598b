#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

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

/// The groups that HDF5 would create by itself hold the time, so equal files would differ.
void create_groups_above(hid_t file, const std::string& path) {
  const Handle properties(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_obj_track_times(properties, false));
  for (std::size_t end = 0; (end = path.find('/', end + 1)) != std::string::npos;) {
    const std::string group = path.substr(0, end);
    if (H5Lexists(file, group.c_str(), H5P_DEFAULT) > 0) continue;
    const Handle created(H5Gcreate2(file, group.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT));
  }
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

  void write_dataset(hid_t file, const std::string& path, Widths widths) const {
    create_groups_above(file, path);
    const hid_t stored = widths == Widths::kNarrowest ? narrowest_type(array_, type_) : type_;
    const Handle dataset(
        H5Dcreate2(file, path.c_str(), stored, space_, H5P_DEFAULT, layout(widths), H5P_DEFAULT));
    if (!empty()) checked(H5Dwrite(dataset, type_, H5S_ALL, H5S_ALL, H5P_DEFAULT, data_));
  }

  void write_attribute(hid_t file, const std::string& owner, const std::string& name) const {
    const Handle attribute(H5Acreate_by_name(file, owner.c_str(), name.c_str(), type_, space_,
                                             H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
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

void write_record(const Record& record, hid_t access, Widths widths) {
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  checked(H5Pset_userblock(creation, kSealBytes));
  const Handle file(H5Fcreate("ordq-image-in-memory", H5F_ACC_TRUNC, creation, access));
  for (const auto& [path, array] : record.arrays()) {  // A dataset sorts before its attributes.
    const std::size_t at = path.find('@');
    if (at == std::string::npos) {
      Buffer(array).write_dataset(file, path, widths);
      const Array checksum{.shape = {}, .values = Integers{checksum_of(array)}};
      Buffer(checksum).write_attribute(file, '/' + path, kChecksumAttribute);
    } else {
      Buffer(array).write_attribute(file, '/' + path.substr(0, at), path.substr(at + 1));
    }
  }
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
