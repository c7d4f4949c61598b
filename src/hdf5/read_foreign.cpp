// Reads the data that other programs have written.

#include <fmt/format.h>

#include "hdf5/hdf5.hpp"
#include "hdf5/integrity.hpp"
#include "hdf5/values.hpp"

namespace ordq::hdf5 {
namespace {

/// Calls `use` with the open object.
void with_object(hid_t file, const std::string& path, const std::function<void(hid_t)>& use) {
  naming_failures(path, [&] { use(Handle(H5Oopen(file, ('/' + path).c_str(), H5P_DEFAULT))); });
}

Entry entry_at(hid_t file, const std::string& path) {
  Entry entry{.path = path, .is_group = false, .shape = {}};
  with_object(file, path, [&](hid_t object) {
    entry.is_group = H5Iget_type(object) == H5I_GROUP;
    if (H5Iget_type(object) == H5I_DATASET) entry.shape = shape_of(Handle(H5Dget_space(object)));
  });
  return entry;
}

}  // namespace

std::vector<Entry> list(const std::string& file, const std::string& path) {
  return exclusively([&] {
    const Handle opened = open_file(file);
    if (Entry own = entry_at(opened, path); !own.is_group) return std::vector{std::move(own)};
    Names names;
    with_object(opened, path, [&](hid_t group) { names = member_names(group); });
    return column_of<std::vector<Entry>>(names, [&](const std::string& name) {
      return entry_at(opened, path.empty() ? name : fmt::format("{}/{}", path, name));
    });
  });
}

Array read_dataset(const std::string& file, const std::string& path) {
  Array values;
  run_exclusively([&] {
    const Handle opened = open_file(file);
    with_object(opened, path, [&](hid_t dataset) {
      refuse_external_values(dataset);
      if (const Handle owner(H5Iget_file_id(dataset)); TextHeaps::can_check(owner))
        TextHeaps(owner).follow_references(dataset);
      values = values_of_dataset(dataset);
    });
  });
  return values;
}

bool has_attribute(const std::string& file, const std::string& path, const std::string& name) {
  return exclusively([&] {
    return H5Aexists_by_name(open_file(file), ('/' + path).c_str(), name.c_str(), H5P_DEFAULT) > 0;
  });
}

}  // namespace ordq::hdf5
