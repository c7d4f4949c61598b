#include "data/paths.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "core/environment.hpp"
#include "table/formats/reader.hpp"

namespace ordq {

namespace fs = std::filesystem;

namespace {

std::vector<fs::path> data_folders(const std::string& path, const std::string& job_folder) {
  std::vector<fs::path> folders{job_folder};
  const std::optional<std::string> shared = environment("ORDQ_DATA");
  if (shared && fs::path(path).is_relative()) folders.emplace_back(*shared);
  std::ifstream pointer(folders.front() / kDataFolderFile);
  if (std::string line; std::getline(pointer, line) && fs::path(path).is_relative())
    folders.push_back(folders.front() / trim(line));
  return folders;
}

bool is_named_as_parquet(const fs::path& path) {
  return path.extension() == ".parquet" || path.extension() == ".pq";
}

/// The paths within `folder` that match, part by part. Hidden files match only an explicit dot.
std::vector<fs::path> matches_in(const fs::path& folder, const fs::path& pattern) {
  std::vector<fs::path> found{pattern.root_path()};
  for (const fs::path& part : pattern.relative_path()) {
    std::vector<fs::path> longer;
    for (const fs::path& start : found) {
      std::error_code unreadable;
      if (fs::exists(folder / start / part, unreadable)) {
        longer.push_back(start / part);
        continue;
      }
      for (const auto& entry : fs::directory_iterator(folder / start / ".", unreadable)) {
        const fs::path name = entry.path().filename();
        if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0) longer.push_back(start / name);
      }
    }
    found = std::move(longer);
  }
  std::erase_if(found, [&](const fs::path& path) { return is_folder_of_tables(folder / path); });
  std::ranges::sort(found);
  return found;
}

}  // namespace

bool path_exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(ObjectPath(path).file, ignored);
}

bool is_folder_of_tables(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return false;
  if (is_named_as_parquet((fs::path(path) / "").parent_path())) return false;
  bool has_parts = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
    const std::string name = entry.path().filename();
    if (number_of_file(name)) return true;
    has_parts = has_parts || is_named_as_parquet(name) ||
                (name.find('=') != std::string::npos && entry.is_directory(ignored));
  }
  return !has_parts;
}

Names files_matching(const std::string& pattern, const std::string& job_folder,
                     const Place& place) {
  if (pattern.find_first_of("*?[") == std::string::npos) return {};
  const std::vector<fs::path> folders = data_folders(pattern, job_folder);
  for (const fs::path& folder : folders) {
    if (path_exists(folder / pattern)) return {};
  }
  const std::string of_files = ObjectPath(pattern).file;
  for (const fs::path& folder : folders) {
    std::vector<fs::path> found = matches_in(folder, of_files);
    for (fs::path& file : found) file += pattern.substr(of_files.size());
    if (!found.empty()) return {found.begin(), found.end()};
  }
  throw InputError("no data file matches " + ticked(pattern), place,
                   "put the files beside the job, or set ORDQ_DATA to their folder");
}

std::string stem_of(const std::string& path) {
  const fs::path file = fs::path(ObjectPath(path).file).filename();
  return (casefold(file.extension().string()) == ".gz" ? file.stem() : file).stem();
}

std::string locate(const std::string& path, const std::string& job_folder, const Place& place,
                   std::string_view further_fix) {
  Names candidates;
  for (const fs::path& folder : data_folders(path, job_folder)) candidates.push_back(folder / path);
  const bool relative = fs::path(path).is_relative();
  for (const std::string& candidate : candidates) {
    if (path_exists(candidate)) return candidate;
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

void refuse_repeated_files(const Names& paths) {
  std::map<std::tuple<dev_t, ino_t, std::string>, std::string> seen;
  for (const std::string& path : paths) {
    struct stat status{};
    const auto [file, object] = ObjectPath(path);
    if (stat(file.c_str(), &status) != 0) continue;
    const auto [first, is_new] = seen.try_emplace({status.st_dev, status.st_ino, object}, path);
    if (is_new) continue;
    throw InputError(
        fmt::format("the file is given twice{}, so its rows would count twice",
                    first->second == path ? "" : ", first as " + ticked(first->second)),
        {.file = path}, "give it once; check for patterns, folders and links that overlap");
  }
}

void require_ending(const std::string& path, const Names& endings) {
  if (std::ranges::count(endings, casefold(fs::path(path).extension().string())) == 0)
    throw InputError("the output's name does not end in " + ticked(endings.front()), {.file = path},
                     "give it that ending; the rule keeps other files from being replaced");
  if (!fs::is_directory(fs::absolute(path).parent_path()))
    throw InputError("the output's folder does not exist", {.file = path}, "create it first");
}

}  // namespace ordq
