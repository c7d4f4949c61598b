#include "unfold/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "data/paths.hpp"
#include "table/cell_text.hpp"
#include "unfold/response_files.hpp"

namespace ordq {
namespace {

RawHistogram plain_array(const Matrix& values, std::vector<BinnedAxis> axes, Place place) {
  return {.place = std::move(place),
          .axes = std::move(axes),
          .entries = {.sums = vector_of(span_of(values))}};
}

RawHistogram plain_matrix(const CountMatrix& matrix) {
  return plain_array(matrix.values,
                     {{.bins = matrix.values.rows()}, {.bins = matrix.values.cols()}},
                     {.file = matrix.file});
}

RawHistogram listed_numbers(const std::string& key, const std::string& given) {
  std::string spaced = given;
  std::ranges::replace(spaced, ',', ' ');
  const Vector numbers = vector_of(column_of<Reals>(
      words_of(spaced), [](const std::string& word) { return parse_number(word).value_or(-1); }));
  if (numbers.size() == 0 || numbers.minCoeff() < 0)
    throw InputError("in " + option(key) + ", " + ticked(given) +
                         " is neither a file nor a list of numbers of at least 0",
                     {}, "check the path, or write, for example, `0.5,0.8,1`");
  return plain_array(numbers, {{.bins = numbers.size()}}, {});
}

}  // namespace

bool InputFiles::has(const std::string& given) const {
  return held_.histograms.contains(given) || held_.tables.contains(given) || given == "-" ||
         path_exists(given);
}

std::string InputFiles::path(const std::string& given) {
  if (!has(given)) throw InputError("the file does not exist", {.file = given}, "check the path");
  paths_.push_back(ObjectPath(given).file);
  return given == "-" ? "/dev/stdin" : given;
}

EventFile InputFiles::events(const std::string& given) {
  const auto held = held_.tables.find(given);
  return {.path = path(given),
          .open_held = held == held_.tables.end() ? TableOpener() : held->second,
          .reading = reading_};
}

std::optional<RawHistogram> InputFiles::histogram(const std::string& given) {
  if (held_.histograms.contains(given)) return held_.histograms.at(given);
  const auto [file, object] = ObjectPath(path(given));
  if (format_of(given, "").name != "root") return std::nullopt;
  PythonCall call{.function = "_histograms.read_from_root"};
  call.arguments.set("path", std::filesystem::absolute(file).string());
  call.arguments.set("name", object);
  Record answer;
  try {
    answer = (worker_ ? *worker_ : worker_.emplace()).call(std::move(call));
  } catch (const std::runtime_error& error) {
    std::string_view reason = error.what();
    throw InputError(
        fmt::format("ROOT files are read by Python, which failed: {}", pop_line(reason)),
        {.file = given},
        "install the extra `ordq[formats]`, or run `pip install uproot`; if that is "
        "not for `python3`, name the interpreter in ORDQ_PYTHON");
  }
  if (answer.has("cause"))
    throw InputError(answer.text("cause"), {.file = given}, answer.text("fix"));
  return raw_histogram_in(answer, given);
}

RawHistogram InputFiles::response(const std::string& given, BinLayout& cells, BinLayout& bins,
                                  Notices& notices) {
  const bool is_nominal = cells.axes.empty();
  std::optional<RawHistogram> raw = histogram(given);
  CountMatrix matrix;
  if (!raw) {
    matrix = read_response(path(given), cells.names, bins.names, reading_.csv, notices);
    raw = plain_matrix(matrix);
    raw->row_title = matrix.corner;
  }
  if (is_nominal) {
    std::tie(cells, bins) = layouts_of(*raw);
    cells.names = matrix.row_names;
    bins.names = matrix.column_names;
  }
  return *std::move(raw);
}

std::vector<RawHistogram> InputFiles::samples(const std::string& given, const BinLayout& cells) {
  if (std::optional<RawHistogram> raw = histogram(given)) return {*std::move(raw)};
  const CountMatrix counts = read_counts(path(given), cells.names, reading_.csv);
  const Matrix& values = counts.values;
  if (cells.dimensions() == 2 && values.cols() != cells.size() &&
      values.rows() == cells.axes.front().bins)
    return {plain_matrix(counts)};
  std::vector<RawHistogram> rows;
  for (Index row = 0; row < values.rows(); ++row) {
    rows.push_back(plain_array(values.row(row), {{.bins = values.cols()}}, counts.place(row)));
    if (!counts.row_names.empty()) rows.back().name = counts.row_names[row];
  }
  return rows;
}

RawHistogram InputFiles::list(const std::string& key, const std::string& given,
                              const BinLayout& layout) {
  if (!has(given)) return listed_numbers(key, given);
  std::vector<RawHistogram> rows = samples(given, layout);
  if (rows.size() > 1)
    throw InputError(option(key) + " takes one list of numbers", rows[1].place,
                     "give them as one row or one column");
  return std::move(rows.front());
}

RawHistogram InputFiles::theory(const std::string& given, const BinLayout& bins) {
  if (!has(given)) return listed_numbers("theory", given);
  if (std::optional<RawHistogram> raw = histogram(given)) return *std::move(raw);
  if (const std::optional<Vector> counts = read_table_of_bins(path(given), bins, reading_.csv))
    return plain_array(*counts, {{.bins = counts->size()}}, {.file = given});
  return list("theory", given, bins);
}

}  // namespace ordq
