#pragma once

// What all readers share: datasets and attributes as arrays, and the members of groups.

#include <functional>

#include "core/record.hpp"
#include "hdf5/handle.hpp"

namespace ordq::hdf5 {

Shape shape_of(const Handle& space);
/// As a real number, which no declared shape can overflow.
double count_of_values(const Shape& shape);

Array values_of_dataset(hid_t dataset);
Array values_of_attribute(hid_t object, const char* name);

/// In the order of their creation if the file tracks it, and otherwise by name.
Names member_names(hid_t group);

/// Runs `calls`, and puts the path before the message of any failure.
void naming_failures(const std::string& path, const std::function<void()>& calls);

}  // namespace ordq::hdf5
