#pragma once

#include "table/text_file.hpp"

namespace ordq {

/// Throws InputError with the format's name if the file starts as one does that is not CSV.
void refuse_other_format(const TextFile& file);

}  // namespace ordq
