#include "hdf5/storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <sstream>

#include "core/environment.hpp"
#include "core/phrases.hpp"
#include "hdf5/hdf5.hpp"
#include "hdf5/library.hpp"
#include "hdf5/values.hpp"

namespace ordq::hdf5 {
namespace {

namespace fs = std::filesystem;

struct Filter {
  H5Z_filter_t id;
  std::string name;
};

std::vector<Filter> filters_of(hid_t creation) {
  std::vector<Filter> filters;
  for (int i = 0; i < checked(H5Pget_nfilters(creation)); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t id = checked(
        H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr));
    filters.push_back({.id = id, .name = name.data()});
  }
  return filters;
}

double value_bytes_of(hid_t dataset) {
  return count_of_values(shape_of(Handle(H5Dget_space(dataset)))) *
         static_cast<double>(H5Tget_size(Handle(H5Dget_type(dataset))));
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

[[noreturn]] void refuse_source(const std::string& source, std::string_view fault) {
  throw Refusal(fmt::format("its values are kept in {}, which {}", source, fault),
                "put the whole source where the file expects it, or write the values into this "
                "file");
}

/// The places in which HDF5 looks, in its order, as the manual of H5Pset_virtual lists them.
std::vector<fs::path> places_of_source(hid_t dataset, fs::path name) {
  const fs::path own = file_name_of(dataset);
  std::vector<fs::path> places;
  if (name.is_absolute()) places.push_back(std::exchange(name, name.filename()));
  std::istringstream folders(environment("HDF5_VDS_PREFIX").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');) places.push_back(folder / name);
  const Handle access(H5Dget_access_plist(dataset));
  const std::string prefix = text_from(
      [&](char* text, std::size_t room) { return H5Pget_virtual_prefix(access, text, room); });
  if (!prefix.empty()) places.push_back(prefix / name);
  places.insert(places.end(),
                {own.parent_path() / name, name, fs::weakly_canonical(own).parent_path() / name});
  return places;
}

/// In a source's name, `%b` stands for the number of a block, and `%%` for a percent sign.
std::string name_of_first_block(std::string name) {
  for (std::size_t at = 0; (at = name.find('%', at)) != std::string::npos; ++at)
    name.replace(at, 2, name[at + 1] == 'b' ? "0" : "%");
  return name;
}

Handle open_source(hid_t dataset, const std::string& file, const std::string& path) {
  const Handle own(H5Iget_file_id(dataset));
  if (file == ".") return Handle(H5Oopen(own, path.c_str(), H5P_DEFAULT));
  for (const fs::path& place : places_of_source(dataset, file)) {
    if (std::error_code ignored; !fs::exists(place, ignored)) continue;
    // With the settings that HDF5 will use, so that what fails there fails here.
    const Handle opened(H5Fopen(place.c_str(), H5F_ACC_RDONLY, Handle(H5Fget_access_plist(own))));
    return Handle(H5Oopen(opened, path.c_str(), H5P_DEFAULT));
  }
  refuse_source(ticked(file), "is missing");
}

/// Whether the source is large enough for what the mapping takes from it.
bool covers_mapping(hid_t source, hid_t creation, std::size_t mapping) {
  const Shape shape = shape_of(Handle(H5Dget_space(source)));
  const hssize_t wanted = H5Sget_select_npoints(Handle(H5Pget_virtual_vspace(creation, mapping)));
  if (wanted <= 0) return true;  // An unlimited mapping takes what there is.
  const Handle taken(H5Pget_virtual_srcspace(creation, mapping));
  if (H5Sget_select_type(taken) == H5S_SEL_ALL)
    return count_of_values(shape) >= static_cast<double>(wanted);
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  checked(H5Sget_select_bounds(taken, first.data(), last.data()));
  return std::equal(shape.begin(), shape.end(), last.begin(),
                    [](std::int64_t extent, hsize_t at) { return std::cmp_less(at, extent); });
}

void require_sources(hid_t dataset, int depth);

void require_virtual_source(hid_t dataset, hid_t creation, std::size_t mapping, int depth) {
  constexpr int kDeepestSource = 8;
  const auto name_by = [&](auto get) {
    return name_of_first_block(text_from(
        [&](char* text, std::size_t room) { return get(creation, mapping, text, room); }));
  };
  const std::string file = name_by(H5Pget_virtual_filename);
  const std::string path = name_by(H5Pget_virtual_dsetname);
  const std::string source =
      fmt::format("{} of {}", ticked(path), file == "." ? "this file" : ticked(file));
  if (depth > kDeepestSource) refuse_source(source, "leads in a circle");
  try {
    const Handle opened = open_source(dataset, file, path);
    require_sources(opened, depth + 1);
    if (!covers_mapping(opened, creation, mapping)) refuse_source(source, "is too short");
  } catch (const Refusal&) {
    throw;
  } catch (const std::runtime_error& error) {
    refuse_source(source, fmt::format("cannot be opened ({})", error.what()));
  }
}

void require_external_files(hid_t dataset, hid_t creation) {
  const Handle access(H5Dget_access_plist(dataset));
  const fs::path prefix = text_from(
      [&](char* text, std::size_t room) { return H5Pget_efile_prefix(access, text, room); });
  double left = value_bytes_of(dataset);
  for (int i = 0; i < checked(H5Pget_external_count(creation)) && left > 0; ++i) {
    std::array<char, PATH_MAX> name{};
    off_t offset = 0;
    hsize_t size = 0;
    checked(H5Pget_external(creation, i, name.size() - 1, name.data(), &offset, &size));
    const double taken = std::min(left, static_cast<double>(size));
    std::error_code failed;
    const auto found = static_cast<double>(fs::file_size(prefix / name.data(), failed));
    if (failed || found < static_cast<double>(offset) + taken)
      refuse_source(ticked(name.data()), failed ? "is missing" : "is too short");
    left -= taken;
  }
}

void require_sources(hid_t dataset, int depth) {
  const Handle creation(H5Dget_create_plist(dataset));
  if (checked(H5Pget_external_count(creation)) > 0) require_external_files(dataset, creation);
  if (H5Pget_layout(creation) != H5D_VIRTUAL) return;
  std::size_t mappings = 0;
  checked(H5Pget_virtual_count(creation, &mappings));
  for (std::size_t mapping = 0; mapping < mappings; ++mapping)
    require_virtual_source(dataset, creation, mapping, depth);
}

}  // namespace

void refuse_other_file(const char* means) {
  throw Refusal(fmt::format("it is {}, which may show the content of any file here", means),
                "ask for the file as ordq wrote it, with all values within it");
}

void require_values_within_file(hid_t dataset) {
  constexpr double kMostInflation = 1032;  // That of deflate, by zlib's technical details.
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL) refuse_other_file("a virtual dataset");
  if (checked(H5Pget_external_count(creation)) > 0) refuse_other_file("kept in external storage");
  hsize_t file_bytes = 0;
  checked(H5Fget_filesize(Handle(H5Iget_file_id(dataset)), &file_bytes));
  const hsize_t stored = H5Dget_storage_size(dataset);
  const double inflation = filters_of(creation).empty() ? 1 : kMostInflation;
  if (stored > file_bytes || value_bytes_of(dataset) > inflation * static_cast<double>(stored))
    throw Refusal("it declares more values than the file holds");
}

void require_every_chunk(hid_t dataset) {
  constexpr hsize_t kFletcherBytes = 4;
  const Handle creation(H5Dget_create_plist(dataset));
  const Shape shape = shape_of(Handle(H5Dget_space(dataset)));
  if (H5Pget_layout(creation) != H5D_CHUNKED || count_of_values(shape) == 0) return;
  std::vector<hsize_t> chunk(shape.size());
  checked(H5Pget_chunk(creation, count_of(chunk), chunk.data()));
  const bool has_checksum =
      std::ranges::count(filters_of(creation), H5Z_FILTER_FLETCHER32, &Filter::id) > 0;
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

void require_sources(hid_t dataset) { require_sources(dataset, 0); }

void require_known_filters(hid_t dataset) {
  for (const auto& [id, name] : filters_of(Handle(H5Dget_create_plist(dataset)))) {
    if (H5Zfilter_avail(id) > 0) continue;
    throw Refusal(
        fmt::format("it is compressed with {}, which this HDF5 library lacks",
                    name.empty() ? fmt::format("filter {}", id) : ticked(name)),
        "write it with gzip, as `compression=\"gzip\"` does in h5py, or set `HDF5_PLUGIN_PATH` to "
        "a folder with that filter's plug-in");
  }
}

}  // namespace ordq::hdf5
