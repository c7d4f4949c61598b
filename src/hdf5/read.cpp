#include <fmt/format.h>

#include <cstring>
#include <functional>
#include <stdexcept>

#include "hdf5/handle.hpp"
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

Array read_array(const Handle& type, const Handle& space, const ReadInto& read_into) {
  std::vector<hsize_t> dimensions(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  double size = 1;
  for (const hsize_t extent : dimensions) size *= static_cast<double>(extent);
  if (size > kMostValues) throw std::runtime_error("it has more than a billion values");
  if (H5Sget_simple_extent_type(space) == H5S_NULL) throw std::runtime_error("it has no value");
  const auto count = static_cast<std::size_t>(size);
  const Shape shape(dimensions.begin(), dimensions.end());
  switch (H5Tget_class(type)) {
    case H5T_FLOAT:
      return {.shape = shape, .values = read_numbers<Reals>(H5T_NATIVE_DOUBLE, count, read_into)};
    case H5T_INTEGER:
      return {.shape = shape, .values = read_numbers<Integers>(H5T_NATIVE_INT64, count, read_into)};
    case H5T_STRING:
      return {.shape = shape, .values = count > 0 ? read_texts(type, count, read_into) : Names{}};
    default:
      throw std::runtime_error("it holds neither numbers nor text");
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
  const std::size_t at = path.find('@');
  if (!exists(file, path.substr(0, at))) return;
  const Handle object(H5Oopen(file, ('/' + path.substr(0, at)).c_str(), H5P_DEFAULT));
  if (at == std::string::npos) {
    record.set(path, read_array(Handle(H5Dget_type(object)), Handle(H5Dget_space(object)),
                                [&](hid_t type, void* values) {
                                  return H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                                                 values);
                                }));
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

}  // namespace ordq::hdf5
