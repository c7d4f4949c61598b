#pragma once

// HDF5 as a library that ordq may share with its host, such as a Python process with h5py.

#define H5_USE_110_API  // Later releases give some functions other arguments.
#include <hdf5.h>

#include <functional>
#include <optional>
#include <string>

namespace ordq::hdf5 {

/// Throws std::runtime_error with HDF5's own account of the last failure.
[[noreturn]] void fail();

template <class Status>
Status checked(Status status) {
  if (status < 0) fail();
  return status;
}

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(other.id_) { other.id_ = H5I_INVALID_HID; }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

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

/// Opens a file for reading, as it is on disk, also if a program holds it open.
Handle open_file(const std::string& path);

}  // namespace ordq::hdf5
