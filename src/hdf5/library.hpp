#pragma once

// HDF5 as a library that ordq may share with its host, such as a Python process with h5py.

#include <functional>
#include <optional>
#include <string>

#include "hdf5/handle.hpp"

namespace ordq::hdf5 {

/// Runs `calls` while no other thread of ordq calls HDF5, and while HDF5 prints no errors. The
/// host's handler of errors is in place again afterwards.
void run_exclusively(const std::function<void()>& calls);

/// The same for calls that give a value.
template <class Calls>
auto exclusively(const Calls& calls) {
  std::optional<std::invoke_result_t<Calls>> result;
  run_exclusively([&] { result.emplace(calls()); });
  return std::move(result).value();
}

/// Opens a file for reading, also if this process or another one holds it open.
Handle open_file(const std::string& path);

/// HDF5 opens the sources of a virtual dataset with its default locks. So a source within the same
/// file can be read only if the file was opened with those too.
Handle open_file_as_source(const std::string& path);

/// Whether the host has the file open too. HDF5 may then hold changes that are not on disk.
bool is_open_in_host(hid_t file);

/// The path by which the object's file was opened.
std::string file_name_of(hid_t object);

/// The text that one of HDF5's getters gives, which tells its length if it is called without room.
std::string text_from(const std::function<ssize_t(char* text, std::size_t room)>& get);

}  // namespace ordq::hdf5
