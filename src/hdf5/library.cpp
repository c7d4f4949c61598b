#include "hdf5/library.hpp"

#include <fmt/format.h>

#include <exception>
#include <mutex>

#include "hdf5/hdf5.hpp"

namespace ordq::hdf5 {
namespace {

std::mutex library_mutex;

Handle open_with(const std::string& path, unsigned mode, bool locks, bool locks_are_optional) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(access, locks, locks_are_optional));
  // Under SWMR, HDF5 rereads metadata whose checksum is wrong, after pauses that double from 1 ns.
  // Its default of 100 attempts would never end on a damaged file.
  checked(H5Pset_metadata_read_attempts(access, 24));
  return Handle(H5Fopen(path.c_str(), mode, access));
}

/// HDF5 shares an open file within a process, and only among those who agree about its locks.
std::optional<Handle> join_open_file(const std::string& path) {
  for (const unsigned mode : {H5F_ACC_RDONLY, H5F_ACC_SWMR_READ}) {
    for (const bool locks : {false, true}) {
      for (const bool locks_are_optional : {true, false}) {
        try {
          return open_with(path, mode, locks, locks_are_optional);
        } catch (const std::runtime_error&) {
          continue;
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void run_exclusively(const std::function<void()>& calls) {
  const std::scoped_lock lock(library_mutex);
  std::exception_ptr failure;
  H5E_BEGIN_TRY {
    try {
      calls();
    } catch (...) {
      failure = std::current_exception();
    }
  }
  H5E_END_TRY
  if (failure) std::rethrow_exception(failure);
}

Handle open_file(const std::string& path) {
  try {
    // Reading needs no lock, and many cluster file systems have none.
    return open_with(path, H5F_ACC_RDONLY, false, true);
  } catch (const std::runtime_error& error) {
    if (std::optional<Handle> joined = join_open_file(path)) return *std::move(joined);
    if (std::string_view(error.what()).find("already open for write") == std::string_view::npos)
      throw;
    throw Refusal("another program is writing to it, or was killed while it did",
                  "close the file there; if that program has ended, run `h5clear -s` on the file");
  }
}

Handle open_file_as_source(const std::string& path) {
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  return file >= 0 ? Handle(file) : open_file(path);
}

bool is_open_in_host(hid_t file) { return checked(H5Fget_obj_count(file, H5F_OBJ_FILE)) > 1; }

std::string file_name_of(hid_t object) {
  return text_from([&](char* text, std::size_t room) { return H5Fget_name(object, text, room); });
}

std::string text_from(const std::function<ssize_t(char* text, std::size_t room)>& get) {
  std::string text(checked(get(nullptr, 0)), '\0');
  checked(get(text.data(), text.size() + 1));
  return text;
}

std::string library_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  run_exclusively([&] { checked(H5get_libversion(&major, &minor, &release)); });
  return fmt::format("{}.{}.{}", major, minor, release);
}

void skip_exit_handler() { H5dont_atexit(); }

}  // namespace ordq::hdf5
