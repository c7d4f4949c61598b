#include "table/formats/signatures.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "table/cell_text.hpp"

namespace ordq {
namespace {

struct Signature {
  std::string_view start;
  const char* kind;
  const char* format = nullptr;  ///< The one that reads it, if any.
  const char* fix = "export the table as CSV or Parquet";
};

constexpr auto kSignatures = [] {
  using namespace std::string_view_literals;
  constexpr const char* kUnpack = "unpack it; ordq itself reads only gzip";
  constexpr const char* kNoPickles =
      "ordq never unpickles, as that can run code; export the table as CSV or Parquet";
  constexpr const char* kJsonLines =
      "write an object on each line, as pandas' `to_json(orient=\"records\", lines=True)` does, "
      "and name the file `.jsonl`";
  return std::to_array<Signature>({
      {"PK\x03\x04", "a zip archive, as a workbook is too", nullptr,
       "unpack it, or if it is a workbook, name it `.xlsx`"},
      {"\xD0\xCF\x11\xE0", "a document of Microsoft Office", "excel"},
      {"PAR1\x15", "Parquet", "parquet"},
      {"<stata_dta>", "a data set of Stata", "stata"},
      {"$FL2@", "a data set of SPSS", "spss"},
      {"$FL3@", "a data set of SPSS", "spss"},
      {"\x89HDF", "HDF5", "hdf5"},
      {"\x93NUMPY", "an array of NumPy", "npy"},
      {"@relation ", "ARFF", "arff"},
      {"@RELATION ", "ARFF", "arff"},
      {"{\"", "JSON, perhaps with an object on each line", "jsonl"},
      {"[{", "a JSON array", nullptr, kJsonLines},
      {"[\n", "a JSON array", nullptr, kJsonLines},
      {"[\r\n", "a JSON array", nullptr, kJsonLines},
      {"{\n", "JSON", nullptr, kJsonLines},
      {"{\r\n", "JSON", nullptr, kJsonLines},
      {"\x80\x02", "a pickle", nullptr, kNoPickles},
      {"\x80\x03", "a pickle", nullptr, kNoPickles},
      {"\x80\x04", "a pickle", nullptr, kNoPickles},
      {"\x80\x05", "a pickle", nullptr, kNoPickles},
      {"ARROW1\0"sv, "Arrow or Feather"},
      {"Obj\x01", "Avro"},
      {"SQLite format 3", "a database of SQLite"},
      {"X\n\0\0\0"sv, "an RDS file of R"},
      {"RDX2\n", "an RData file of R"},
      {"RDX3\n", "an RData file of R"},
      {"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60"sv, "a data set of SAS"},
      {"HEADER RECORD***", "a transport file of SAS"},
      {"MATLAB 5.0 MAT", "a file of MATLAB"},
      {"MATLAB 7.3 MAT", "a file of MATLAB"},
      {"root\0"sv, "a file of ROOT", nullptr,
       "read it with uproot, and export the table or call `ordq.unfold`"},
      {"%PDF-", "PDF"},
      {"<?xml", "XML"},
      {"<!DOCTYPE", "a web page"},
      {"<!doctype", "a web page"},
      {"<html", "a web page"},
      {"\xFD"
       "7zXZ",
       "compressed with xz", nullptr, kUnpack},
      {"BZh9", "compressed with bzip2", nullptr, kUnpack},
      {"\x28\xB5\x2F\xFD", "compressed with Zstandard", nullptr, kUnpack},
      {"7z\xBC\xAF", "a 7-Zip archive", nullptr, kUnpack},
  });
}();

/// A number, and then only pairs such as `3:0.5`.
bool starts_as_svmlight(std::string_view text) {
  text = text.substr(0, 200);
  const Names words = words_of(std::string(pop_line(text)));
  return words.size() > 2 && parse_number(words[0]) &&
         std::all_of(words.begin() + 1, words.end() - 1, [](const std::string& word) {
           const Names pair = parts_of(word, ':');
           return pair.size() == 2 && (pair[0] == "qid" || parse_number(pair[0])) &&
                  parse_number(pair[1]);
         });
}

}  // namespace

void refuse_other_format(const TextFile& file) {
  const auto refuse = [&](const Signature& found) {
    throw InputError(
        std::string("the file is ") + found.kind + ", and not CSV", {.file = file.path()},
        found.format == nullptr
            ? Message(found.fix)
            : "give its name the usual ending" + clause(", or set ", "format", {found.format}));
  };
  for (const Signature& signature : kSignatures) {
    if (file.text().starts_with(signature.start)) refuse(signature);
  }
  if (starts_as_svmlight(file.text()))
    refuse({.start = "", .kind = "like svmlight", .format = "svmlight"});
}

}  // namespace ordq
