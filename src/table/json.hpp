#pragma once

#include <cstdio>
#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "core/types.hpp"

namespace ordq {

/// It keeps the order of its keys.
using Json = nlohmann::ordered_json;

/// `[0.1, 0.9]`, and `null` for no numbers.
Json json_list(const Vector& numbers);

/// Prints an object with a line for each key. The one at `rows_key` gets a list of `rows` objects,
/// a line each, which `fill` makes one at a time. NaN and infinity become `null`, and a byte that
/// is not UTF-8, as in a file's name, becomes U+FFFD.
void print_json(const Json& object, std::string_view rows_key, int rows,
                const std::function<void(int row, Json& entry)>& fill, std::FILE* file);

}  // namespace ordq
