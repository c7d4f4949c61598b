// Reads the data that other programs have written.

#include <fmt/format.h>

#include "hdf5/hdf5.hpp"
#include "hdf5/library.hpp"
#include "hdf5/storage.hpp"
#include "hdf5/text_heaps.hpp"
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

bool is_virtual(hid_t file, const std::string& path) {
  H5D_layout_t layout = H5D_LAYOUT_ERROR;
  with_object(file, path,
              [&](hid_t dataset) { layout = H5Pget_layout(Handle(H5Dget_create_plist(dataset))); });
  return layout == H5D_VIRTUAL;
}

Array values_of_foreign_dataset(hid_t dataset) {
  require_sources(dataset);
  if (const Handle file(H5Iget_file_id(dataset)); TextHeaps::can_check(file))
    TextHeaps(file).follow_references(dataset);
  try {
    return values_of_dataset(dataset);
  } catch (const std::runtime_error&) {
    require_known_filters(dataset);  // Only now, since a writer may have skipped a filter.
    throw;
  }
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
    const bool has_sources = is_virtual(open_file(file), path);
    with_object(has_sources ? open_file_as_source(file) : open_file(file), path,
                [&](hid_t dataset) { values = values_of_foreign_dataset(dataset); });
  });
  return values;
}

bool has_attribute(const std::string& file, const std::string& path, const std::string& name) {
  return exclusively([&] {
    return H5Aexists_by_name(open_file(file), ('/' + path).c_str(), name.c_str(), H5P_DEFAULT) > 0;
  });
}

}  // namespace ordq::hdf5
