#include "hdf5/library.hpp"

#include <fmt/format.h>

#include <exception>
#include <mutex>

#include "hdf5/hdf5.hpp"

namespace ordq::hdf5 {
namespace {

std::mutex library_mutex;

}  // namespace

void fail() {
  std::string innermost = "unknown HDF5 error";
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &innermost);
  // Each structure in a file has a version, and HDF5 calls one that it does not know yet bad.
  if (innermost.starts_with("bad version number for") ||
      innermost.starts_with("bad superblock version"))
    throw Refusal(fmt::format("it is in a newer format than this ordq's HDF5 {}.{} reads ({})",
                              H5_VERS_MAJOR, H5_VERS_MINOR, innermost),
                  "write it in an earlier format, as h5py does without `libver=\"latest\"`, or "
                  "convert it with "
                  "the writer's `h5repack --high=2 -l CONTI FILE NEW`");
  throw std::runtime_error(innermost);
}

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
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Reading needs no lock, and many cluster file systems have none.
  checked(H5Pset_file_locking(access, false, true));
  // Within a process, HDF5 shares an open file among all who use the same driver, and refuses those
  // who disagree about its locks. The log driver without flags is the default one under another
  // name, so ordq never meets its host.
  checked(H5Pset_fapl_log(access, nullptr, 0, 0));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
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
