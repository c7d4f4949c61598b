#include "data/paths.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <filesystem>

#include "core/environment.hpp"

namespace ordq {

namespace fs = std::filesystem;

std::string locate(const std::string& path, const std::string& job_folder, const Place& place,
                   std::string_view further_fix) {
  Names candidates{(fs::path(job_folder) / path).string()};
  const std::optional<std::string> shared = environment("ORDQ_DATA");
  const bool relative = fs::path(path).is_relative();
  if (shared && relative) candidates.push_back((fs::path(*shared) / path).string());
  for (const std::string& candidate : candidates) {
    if (std::error_code ignored; fs::exists(candidate, ignored)) return candidate;
  }
  throw InputError(
      fmt::format("the data file `{}` does not exist", fmt::join(candidates, "` or `")), place,
      std::string(relative ? "put the file beside the job, or set ORDQ_DATA to its folder"
                           : "correct the path")
          .append(further_fix));
}

std::optional<std::int64_t> number_of_file(const std::string& name) {
  const std::string_view stem = std::string_view(name).substr(0, name.find('.'));
  std::uint32_t number = 0;
  const auto [end, failure] = std::from_chars(stem.begin(), stem.end(), number);
  if (failure != std::errc() || end != stem.end()) return std::nullopt;
  return number;
}

std::map<std::int64_t, std::string> numbered_files(const std::string& folder) {
  const Place place{.file = folder};
  std::map<std::int64_t, std::string> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    const std::optional<std::int64_t> number = number_of_file(name);
    if (!number) continue;
    if (const auto [other, is_new] = files.try_emplace(*number, entry.path()); !is_new) {
      const auto [first, second] = std::minmax({name, fs::path(other->second).filename().string()});
      throw InputError(fmt::format("the files {} have the same number", listed({first, second})),
                       place, "move one of them out of the folder");
    }
  }
  if (error)
    throw InputError("cannot read the folder: " + error.message(), place, "check the path");
  if (files.empty()) {
    throw InputError("the folder has no numbered files", place,
                     "give the folder that holds `0.txt`, `1.txt` and so on");
  }
  return files;
}

Names files_in_sequence(const std::map<std::int64_t, std::string>& files, std::int64_t count,
                        const std::function<Place(int number)>& wanted_at) {
  Names paths;
  for (int number = 0; number < count; ++number) {
    if (files.contains(number)) {
      paths.push_back(files.at(number));
      continue;
    }
    fs::path missing = files.begin()->second;
    const std::string name = missing.filename();
    missing.replace_filename(
        fmt::format("{}{}", number, name.substr(std::min(name.find('.'), name.size()))));
    throw InputError(fmt::format("the file {} is missing", missing.string()), wanted_at(number),
                     "unpack the archive again; the files are numbered from 0, without gaps");
  }
  return paths;
}

}  // namespace ordq
