// NumPy's .npy files, versions 1 to 3, of numbers, truth values or strings. Never a pickle.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "table/formats/list.hpp"

namespace ordq::formats {
namespace {

/// What the header says of the values.
struct NpyLayout {
  bool big_endian = false;
  char kind = 0;
  std::size_t bytes = 0;  ///< Of one value.
  bool column_major = false;
  Shape shape{};
};

std::uint64_t unsigned_of(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    value = value << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  return value;
}

double half_precision(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  double size = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction > 0 ? NAN : INFINITY;
  return bits >> 15U != 0 ? -size : size;
}

class NpyFile {
 public:
  explicit NpyFile(const std::string& path) : file_(path) {
    const std::string start(take(std::min<std::size_t>(8, file_.text().size())));
    if (start.size() < 8 || !start.starts_with("\x93NUMPY") || start[6] < 1 || start[6] > 3)
      refuse("this is not a .npy file", "write it with `numpy.save`; a .npz file must be unpacked");
    const std::uint64_t length = unsigned_of(take(start[6] == 1 ? 2 : 4), false);
    if (length > 65536) refuse_header();
    parse_header(take(length));
  }

  [[nodiscard]] const Shape& shape() const { return layout_.shape; }

  Array read() {
    Array array{.shape = layout_.shape, .values = Integers{}};
    if (layout_.kind == 'f') array.values = Reals{};
    if (layout_.kind == 'U' || layout_.kind == 'S') array.values = Names{};
    std::visit([&](auto& values) { read_into(values); }, array.values);
    if (!file_.complete()) file_.read_more();
    if (!file_.text().empty())
      refuse("the file goes on after its array", "save one array to a file");
    return array;
  }

 private:
  [[noreturn]] void refuse(std::string cause, std::string fix) const {
    throw InputError(std::move(cause), {.file = file_.path()}, std::move(fix));
  }
  [[noreturn]] void refuse_header() const {
    refuse("the file's header is damaged", "copy it again");
  }

  std::string_view take(std::size_t bytes) {
    while (file_.text().size() < bytes && !file_.complete()) file_.read_more();
    if (file_.text().size() < bytes) {
      refuse(fmt::format("the file is cut short after {}",
                         counted(taken_ + std::ssize(file_.text()), "byte")),
             "copy it again");
    }
    const std::string_view taken = file_.text().substr(0, bytes);
    file_.consume(bytes);
    taken_ += std::ssize(taken);
    return taken;
  }

  /// The header is a Python dictionary with three keys.
  void parse_header(std::string_view header) {
    const auto after = [&](std::string_view key) {
      const std::size_t at = header.find(fmt::format("'{}':", key));
      if (at == std::string_view::npos) refuse_header();
      return trim(header.substr(at + key.size() + 3));
    };
    const std::string_view order = after("fortran_order");
    layout_.column_major = order.starts_with("True");
    if (!layout_.column_major && !order.starts_with("False")) refuse_header();
    parse_type(after("descr"));
    std::string_view extents = after("shape");
    if (!extents.starts_with('(')) refuse_header();
    for (extents.remove_prefix(1); extents = trim(extents), !extents.starts_with(')');) {
      std::int64_t extent = -1;
      extents = {std::from_chars(extents.begin(), extents.end(), extent).ptr, extents.end()};
      if (extent < 0) refuse_header();
      layout_.shape.push_back(extent);
      extents.remove_prefix(std::min(extents.find_first_not_of("L,"), extents.size()));
    }
  }

  void parse_type(std::string_view text) {
    constexpr std::size_t kLongestString = 1'000'000;
    const std::string_view type = text.substr(0, text.find('\'', 1) + 1);
    if (type.size() >= 5 && type[0] == '\'' &&
        std::string_view("<>|").find(type[1]) != std::string_view::npos &&
        std::from_chars(&type[3], type.end(), layout_.bytes).ptr == &type.back()) {
      layout_.big_endian = type[1] == '>';
      layout_.kind = type[2];
    }
    const std::size_t bytes = layout_.bytes;
    const bool word_sized = std::has_single_bit(bytes) && bytes <= 8;
    const char kind = layout_.kind;
    if (kind == 'U') layout_.bytes *= 4;
    if ((kind == 'i' || kind == 'u' || kind == 'b' || (kind == 'f' && bytes > 1)) && word_sized)
      return;
    if ((kind == 'U' || kind == 'S') && bytes > 0 && bytes <= kLongestString) return;
    refuse(fmt::format("the array's type, {}, is not one of plain numbers or strings",
                       ticked(text.substr(0, text.find(", 'fortran")))),
           "save it as `array.astype(float)`, or labels as `array.astype(str)`");
  }

  /// The values grow as they are read, so a header that overstates them costs no memory.
  template <class Values>
  void read_into(Values& values) {
    const std::int64_t rows = layout_.shape.front();
    const std::int64_t columns = layout_.shape.size() > 1 ? layout_.shape[1] : 1;
    for (std::int64_t row = 0; row < rows && columns > 0; ++row) {
      for (std::int64_t column = 0; column < columns; ++column)
        decode(take(layout_.bytes), values.emplace_back());
    }
    if (!layout_.column_major) return;
    Values by_row(values.size());
    for (std::int64_t at = 0; at < std::ssize(values); ++at)
      by_row[at % rows * columns + at / rows] = std::move(values[at]);
    values = std::move(by_row);
  }

  void decode(std::string_view bytes, double& value) const {
    const std::uint64_t bits = unsigned_of(bytes, layout_.big_endian);
    if (bytes.size() == 2) value = half_precision(bits);
    if (bytes.size() == 4) value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (bytes.size() == 8) value = std::bit_cast<double>(bits);
  }

  void decode(std::string_view bytes, std::int64_t& value) const {
    const std::uint64_t bits = unsigned_of(bytes, layout_.big_endian);
    const std::size_t spare = layout_.kind == 'i' ? 64 - 8 * bytes.size() : 0;
    value = static_cast<std::int64_t>(bits << spare) >> spare;  // Extends the sign.
    if (value < 0 && layout_.kind != 'i')
      refuse(fmt::format("the number {} is too large", bits), "save the array as floats");
  }

  void decode(std::string_view bytes, std::string& text) const {
    if (layout_.kind == 'S') text = bytes;
    for (std::size_t at = 0; layout_.kind == 'U' && at < bytes.size(); at += 4) {
      const auto code =
          static_cast<std::int32_t>(unsigned_of(bytes.substr(at, 4), layout_.big_endian));
      if (!utf8proc_codepoint_valid(code))
        refuse("a string is not Unicode text", "copy the file again");
      append_character(text, code);
    }
    text.erase(text.find_last_not_of('\0') + 1);
  }

  TextFile file_;
  NpyLayout layout_;
  std::int64_t taken_ = 0;
};

class NpyReader final : public TableReader {
 public:
  explicit NpyReader(const FileRequest& request)
      : matrix_(request.path),
        label_path_(request.label_path),
        header_{.place = {.file = request.path}, .numbered = true} {
    if (matrix_.shape().size() != 2) {
      throw InputError(
          fmt::format("the array has {}, not 2", counted(count_of(matrix_.shape()), "dimension")),
          header_.place, "save a matrix with a row for each item");
    }
    require_column_limit(matrix_.shape()[1], header_.place);
    header_.names = column_numbers(matrix_.shape()[1]);
    if (!label_path_.empty()) header_.names.push_back(request.known.name);
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    const Array values = matrix_.read();
    Table table = table_of_arrays(header_.place.file, values.shape[1] > 0 ? values.shape[0] : 0);
    for (std::int64_t j = 0; j < values.shape[1]; ++j)
      table.columns.push_back(column_of_array(header_.names[j], values, j, uses[j], table.file));
    if (label_path_.empty()) return table;
    NpyFile labels(label_path_);
    if (labels.shape() != Shape{table.rows()} && labels.shape() != Shape{table.rows(), 1}) {
      throw InputError(
          fmt::format("the array's shape is ({}), but {} has {}", fmt::join(labels.shape(), ", "),
                      table.file, counted(table.rows(), "row")),
          {.file = label_path_}, "save a vector with a label for each row");
    }
    table.columns.push_back(
        column_of_array(header_.names.back(), labels.read(), 0, uses.back(), label_path_));
    return table;
  }

 private:
  NpyFile matrix_;
  std::string label_path_;
  TableHeader header_;
};

}  // namespace

Format npy_format() {
  return {.name = "npy", .extensions = {".npy", ".npz"}, .open = open_with<NpyReader>};
}

}  // namespace ordq::formats
