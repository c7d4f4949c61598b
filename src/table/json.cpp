#include "table/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace ordq {
namespace {

std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

Json json_list(const Vector& numbers) {
  return numbers.size() > 0 ? Json(Json::array_t(numbers.begin(), numbers.end())) : Json();
}

void print_json(const Json& object, std::string_view rows_key, int rows,
                const std::function<void(int row, Json& entry)>& fill, std::FILE* file) {
  for (char before = '{'; const auto& [key, value] : object.items()) {
    fmt::print(file, "{}\n  {}: {}", std::exchange(before, ','), json_line(key),
               key == rows_key ? "[" : json_line(value));
    if (key != rows_key) continue;
    Json entry = Json::object();  // Clearing it keeps its memory.
    for (int row = 0; row < rows; ++row, entry.clear()) {
      fill(row, entry);
      fmt::print(file, "{}\n    {}", row > 0 ? "," : "", json_line(entry));
    }
    fmt::print(file, "\n  ]");
  }
  fmt::print(file, "\n}}\n");
}

}  // namespace ordq
