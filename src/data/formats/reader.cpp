#include "data/formats/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "data/formats/list.hpp"

namespace ordq {

const std::vector<Format>& all_formats() {
  using namespace formats;
  static const std::vector<Format> all{
      {.name = "csv", .extensions = {}, .open = open_csv},
      {.name = "arff", .extensions = {".arff"}, .open = open_arff},
      {.name = "svmlight", .extensions = {".svm", ".svmlight", ".libsvm"}, .open = open_svmlight},
      {.name = "labelled-text", .extensions = {}, .open = open_labelled_text},
      {.name = "npy", .extensions = {".npy", ".npz"}, .open = open_npy},
      {.name = "hdf5", .extensions = {".h5", ".hdf5", ".hdf"}, .open = open_hdf5},
      {.name = "fact", .extensions = {}, .open = open_fact}};
  return all;
}

const Format& format_of(const std::string& path, std::string_view name) {
  std::filesystem::path file = fold(std::filesystem::path(path).filename().string());
  if (file.extension() == ".gz") file = file.stem();
  for (const Format& format : all_formats()) {
    if (name.empty() ? std::ranges::count(format.extensions, file.extension().string()) > 0
                     : format.name == name)
      return format;
  }
  return all_formats().front();
}

void require_column_limit(std::int64_t columns, const Place& place) {
  if (columns <= kMostColumns) return;
  throw InputError(fmt::format("the file has more than {}", counted(kMostColumns, "column")), place,
                   "keep fewer columns, and check that each item has a row of its own");
}

}  // namespace ordq
