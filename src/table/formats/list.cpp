#include "table/formats/list.hpp"

#include <algorithm>
#include <filesystem>

namespace ordq {

const std::vector<Format>& all_formats() {
#define ORDQ_CALL(function) formats::function(),
  static const std::vector<Format> all{ORDQ_FORMATS(ORDQ_CALL)};
#undef ORDQ_CALL
  return all;
}

const Format& format_of(const std::string& path, std::string_view name) {
  if (std::error_code ignored; name.empty() && std::filesystem::is_directory(path, ignored))
    name = "parquet";
  std::filesystem::path file =
      casefold(std::filesystem::path(ObjectPath(path).file).filename().string());
  if (file.extension() == ".gz") file = file.stem();
  for (const Format& format : all_formats()) {
    if (name.empty() ? std::ranges::count(format.extensions, file.extension().string()) > 0
                     : format.name == name)
      return format;
  }
  return all_formats().front();
}

}  // namespace ordq
