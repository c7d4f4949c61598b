#pragma once

// What all readers share: datasets and attributes as arrays, and the members of groups.

#include <functional>

#include "core/record.hpp"
#include "hdf5/library.hpp"

namespace ordq::hdf5 {

Shape shape_of(const Handle& space);
/// As a real number, which no declared shape can overflow.
double count_of_values(const Shape& shape);

/// Throws Refusal for a virtual dataset and for external storage. Either could show the content of
/// any file, and HDF5 gives zeros for what it does not find there.
void refuse_external_values(hid_t dataset);
[[noreturn]] void refuse_other_file(const char* means);

Array values_of_dataset(hid_t dataset);
Array values_of_attribute(hid_t object, const char* name);

/// In the order of their creation if the file tracks it, and otherwise by name.
Names member_names(hid_t group);

/// Runs `calls`, and puts the path before the message of any failure.
void naming_failures(const std::string& path, const std::function<void()>& calls);

}  // namespace ordq::hdf5
