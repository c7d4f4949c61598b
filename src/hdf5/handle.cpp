#include "hdf5/handle.hpp"

#include <stdexcept>
#include <string>

namespace ordq::hdf5 {

void fail() {
  std::string innermost = "unknown HDF5 error";
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &innermost);
  throw std::runtime_error(innermost);
}

Handle file_access() {
  H5dont_atexit();  // HDF5's exit handler prints pages of errors after a damaged file.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // A finished file never changes, and many cluster file systems have no locks.
  checked(H5Pset_file_locking(access, false, true));
  return access;
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, H5T_VARIABLE));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

}  // namespace ordq::hdf5
