#pragma once

#include "core/text.hpp"

namespace ordq {

/// The name of each label, from a file whose lines hold a name, white space and a label.
/// Throws InputError unless each label gets a name of its own.
Names names_from_label_map(const std::string& path, const Names& labels);

}  // namespace ordq
