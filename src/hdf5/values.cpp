#include "hdf5/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "core/text.hpp"
#include "hdf5/hdf5.hpp"

namespace ordq::hdf5 {
namespace {

constexpr double kMostValues = 1e9;

/// Reads all values, converted to a memory type.
using ReadInto = std::function<herr_t(hid_t memory_type, void* values)>;

Names read_texts(hid_t type, std::size_t count, const ReadInto& read_into) {
  Names texts;
  if (checked(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(count);
    checked(read_into(type, static_cast<void*>(pointers.data())));
    for (char* pointer : pointers) {
      texts.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(type);
  std::string letters(count * width, '\0');
  checked(read_into(type, letters.data()));
  for (std::size_t i = 0; i < count; ++i) {
    texts.emplace_back(&letters[i * width], strnlen(&letters[i * width], width));
  }
  return texts;
}

template <class Values>
Values read_numbers(hid_t memory_type, std::size_t count, const ReadInto& read_into) {
  Values values(count);
  if (count > 0) checked(read_into(memory_type, values.data()));
  return values;
}

Integers read_bytes(std::size_t count, const ReadInto& read_into) {
  const auto bytes = read_numbers<std::vector<std::uint8_t>>(H5T_NATIVE_B8, count, read_into);
  return {bytes.begin(), bytes.end()};
}

/// An enumeration's numbers as its names. Truth values, which h5py writes as one, stay 0 and 1.
Array with_member_names(hid_t type, Array numbers) {
  const Handle base(H5Tget_super(type));
  if (H5Tget_size(base) > sizeof(std::int64_t))
    throw std::runtime_error("its numbers are too wide");
  std::map<std::int64_t, std::string> names;
  for (int member = 0; member < checked(H5Tget_nmembers(type)); ++member) {
    std::int64_t value = 0;
    checked(H5Tget_member_value(type, member, &value));
    checked(H5Tconvert(base, H5T_NATIVE_INT64, 1, &value, nullptr, H5P_DEFAULT));
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, member),
                                                        H5free_memory);
    if (name) names[value] = name.get();
  }
  if (names == std::map<std::int64_t, std::string>{{0, "FALSE"}, {1, "TRUE"}}) return numbers;
  Names texts;
  for (const std::int64_t value : std::get<Integers>(numbers.values)) texts.push_back(names[value]);
  return {.shape = numbers.shape, .values = std::move(texts)};
}

Array read_array(const Handle& type, const Handle& space, const ReadInto& read_into) {
  const Shape shape = shape_of(space);
  const double size = count_of_values(shape);
  if (size > kMostValues || size * static_cast<double>(H5Tget_size(type)) > 16 * kMostValues)
    throw Refusal("it has more than a billion values, or more than 16 GB", "split it into files");
  if (H5Sget_simple_extent_type(space) == H5S_NULL) throw std::runtime_error("it has no value");
  const auto count = static_cast<std::size_t>(size);

  switch (H5Tget_class(type)) {
    case H5T_FLOAT:
      return {.shape = shape, .values = read_numbers<Reals>(H5T_NATIVE_DOUBLE, count, read_into)};
    case H5T_ENUM:
      return with_member_names(
          type,
          {.shape = shape, .values = read_numbers<Integers>(H5T_NATIVE_INT64, count, read_into)});
    case H5T_INTEGER:
      return {.shape = shape, .values = read_numbers<Integers>(H5T_NATIVE_INT64, count, read_into)};
    case H5T_BITFIELD:  // PyTables writes truth values so.
      if (H5Tget_size(type) != 1) break;
      return {.shape = shape, .values = read_bytes(count, read_into)};
    case H5T_COMPOUND:
      throw Refusal(
          "it holds neither numbers nor text, but records with several fields",
          "write each field as a dataset of its own, or save the table as Parquet or CSV");
    case H5T_STRING:
      return {.shape = shape, .values = count > 0 ? read_texts(type, count, read_into) : Names{}};
    default:
      break;
  }
  throw std::runtime_error("it holds neither numbers nor text");
}

/// HDF5's own message for a missing filter names only a folder that it searched.
void require_known_filters(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  for (int i = 0; i < checked(H5Pget_nfilters(creation)); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = checked(
        H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr));
    if (H5Zfilter_avail(filter) > 0) continue;
    throw Refusal(
        fmt::format("it is compressed with {}, which this HDF5 library lacks",
                    name[0] == 0 ? fmt::format("filter {}", filter) : ticked(name.data())),
        "write it with gzip, as `compression=\"gzip\"` does in h5py, or set `HDF5_PLUGIN_PATH` to "
        "a folder with that filter's plug-in");
  }
}

}  // namespace

Shape shape_of(const Handle& space) {
  std::vector<hsize_t> dimensions(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  if (std::ranges::any_of(dimensions, [](hsize_t extent) { return extent >> 62U != 0; }))
    throw std::runtime_error("its shape is damaged");
  return {dimensions.begin(), dimensions.end()};
}

double count_of_values(const Shape& shape) {
  double count = 1;
  for (const std::int64_t extent : shape) count *= static_cast<double>(extent);
  return count;
}

void refuse_other_file(const char* means) {
  throw Refusal(fmt::format("it is {}, which may show the content of any file here", means),
                "store the values within the file; if you trust it, `h5repack --merge --prune -l "
                "CONTI FILE NEW` does that");
}

void refuse_external_values(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL) refuse_other_file("a virtual dataset");
  if (checked(H5Pget_external_count(creation)) > 0) refuse_other_file("kept in external storage");
}

Array values_of_dataset(hid_t dataset) {
  try {
    return read_array(Handle(H5Dget_type(dataset)), Handle(H5Dget_space(dataset)),
                      [&](hid_t type, void* values) {
                        return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
                      });
  } catch (const std::runtime_error&) {
    require_known_filters(dataset);  // Only now, since a writer may have skipped a filter.
    throw;
  }
}

Array values_of_attribute(hid_t object, const char* name) {
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  return read_array(Handle(H5Aget_type(attribute)), Handle(H5Aget_space(attribute)),
                    [&](hid_t type, void* values) { return H5Aread(attribute, type, values); });
}

Names member_names(hid_t group) {
  unsigned order = 0;
  checked(H5Pget_link_creation_order(Handle(H5Gget_create_plist(group)), &order));
  Names names;
  const auto keep = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* kept) {
    static_cast<Names*>(kept)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Literate(group,
                     (order & H5P_CRT_ORDER_TRACKED) != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME,
                     H5_ITER_INC, nullptr, keep, static_cast<void*>(&names)));
  return names;
}

void naming_failures(const std::string& path, const std::function<void()>& calls) {
  const auto named = [&](const std::exception& error) {
    return fmt::format("{}: {}", ticked(path.empty() ? "/" : path), error.what());
  };
  try {
    calls();
  } catch (const Refusal& refusal) {
    throw Refusal(named(refusal), refusal.fix());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(named(error));
  }
}

}  // namespace ordq::hdf5
