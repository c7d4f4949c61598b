#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "core/phrases.hpp"
#include "hdf5/handle.hpp"
#include "hdf5/hdf5.hpp"

namespace ordq::hdf5 {
namespace {

constexpr double kMostValues = 1e9;
std::mutex library_mutex;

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

Shape shape_of(const Handle& space) {
  std::vector<hsize_t> dimensions(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  if (std::ranges::any_of(dimensions, [](hsize_t extent) { return extent >> 62U != 0; }))
    throw std::runtime_error("its shape is damaged");
  return {dimensions.begin(), dimensions.end()};
}

Array read_array(const Handle& type, const Handle& space, const ReadInto& read_into) {
  const Shape shape = shape_of(space);
  double size = 1;
  for (const std::int64_t extent : shape) size *= static_cast<double>(extent);
  if (size > kMostValues) throw std::runtime_error("it has more than a billion values");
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
    case H5T_STRING:
      return {.shape = shape, .values = count > 0 ? read_texts(type, count, read_into) : Names{}};
    default:
      throw std::runtime_error("it holds neither numbers nor text");
  }
}

Array values_of_dataset(hid_t dataset) {
  return read_array(Handle(H5Dget_type(dataset)), Handle(H5Dget_space(dataset)),
                    [&](hid_t type, void* values) {
                      return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
                    });
}

Entry entry_of(hid_t object, std::string path) {
  const H5I_type_t type = H5Iget_type(object);
  return {.path = std::move(path),
          .is_group = type == H5I_GROUP,
          .shape = type == H5I_DATASET ? shape_of(Handle(H5Dget_space(object))) : Shape{}};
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

/// Calls `use` with the open object, while no other thread does.
template <class Use>
auto with_object(const std::string& file, const std::string& path, const Use& use) {
  const std::scoped_lock lock(library_mutex);
  const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, file_access()));
  try {
    return use(Handle(H5Oopen(opened, ('/' + path).c_str(), H5P_DEFAULT)));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{}: {}", ticked(path.empty() ? "/" : path), error.what()));
  }
}

/// H5Lexists fails, rather than says no, if a group on the way is missing.
bool exists(hid_t file, const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos && !path.empty();) {
    end = path.find('/', end + 1);
    if (checked(H5Lexists(file, path.substr(0, end).c_str(), H5P_DEFAULT)) == 0) return false;
  }
  return true;
}

void read_path(hid_t file, const std::string& path, Record& record) {
  constexpr int kDeepest = 32;  // Links may form a circle.
  const std::size_t at = path.find('@');
  if (!exists(file, path.substr(0, at))) return;
  const Handle object(H5Oopen(file, ('/' + path.substr(0, at)).c_str(), H5P_DEFAULT));
  if (at == std::string::npos && H5Iget_type(object) == H5I_GROUP) {
    if (std::ranges::count(path, '/') > kDeepest)
      throw std::runtime_error("its groups nest too deeply");
    for (const std::string& name : member_names(object))
      read_path(file, fmt::format("{}/{}", path, name), record);
  } else if (at == std::string::npos) {
    record.set(path, values_of_dataset(object));
  } else if (checked(H5Aexists(object, &path[at + 1])) > 0) {
    const Handle attribute(H5Aopen(object, &path[at + 1], H5P_DEFAULT));
    record.set(path, read_array(Handle(H5Aget_type(attribute)), Handle(H5Aget_space(attribute)),
                                [&](hid_t type, void* values) {
                                  return H5Aread(attribute, type, values);
                                }));
  }
}

}  // namespace

Record read(const std::string& file, const Names& paths) {
  const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, file_access()));
  Record record;
  for (const std::string& path : paths) {
    try {
      read_path(opened, path, record);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("`{}`: {}", path, error.what()));
    }
  }
  return record;
}

std::vector<Entry> list(const std::string& file, const std::string& path) {
  return with_object(file, path, [&](hid_t object) {
    if (H5Iget_type(object) != H5I_GROUP) return std::vector{entry_of(object, path)};
    std::vector<Entry> entries;
    for (const std::string& name : member_names(object))
      entries.push_back(entry_of(Handle(H5Oopen(object, name.c_str(), H5P_DEFAULT)),
                                 path.empty() ? name : fmt::format("{}/{}", path, name)));
    return entries;
  });
}

Array read_dataset(const std::string& file, const std::string& path) {
  return with_object(file, path, values_of_dataset);
}

}  // namespace ordq::hdf5
