#pragma once

#include <hdf5.h>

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

/// Variable-length UTF-8, which h5py reads as text.
Handle text_type();

}  // namespace ordq::hdf5
