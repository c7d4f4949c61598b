#include "table/formats/number_record.hpp"

#include <array>
#include <cstring>

#include "table/cell_text.hpp"

namespace ordq {
namespace {

struct Scanned {
  double value = 0;
  const char* end = nullptr;  ///< Null if there is no number.
  bool digits_alone = false;
};

/// Appends the digits from `next` on to `digits`, and returns their end.
const char* take_digits(const char* next, std::uint64_t& digits) {
  for (unsigned digit = 0; (digit = static_cast<unsigned char>(*next) - unsigned{'0'}) <= 9; ++next)
    digits = 10 * digits + digit;
  return next;
}

[[gnu::noinline]] Scanned scan_any_number(const char* first) {
  const char* end = first + std::strspn(first, "0123456789.eE+-");
  const std::optional<double> number = parse_number({first, end});
  return number ? Scanned{.value = *number, .end = end} : Scanned{};
}

/// Up to 15 digits and their power of ten are exact doubles, so their quotient is rounded
/// correctly.
Scanned scan_number(const char* first) {
  constexpr int kMostDigits = 15;
  static constexpr std::array<double, kMostDigits + 1> kPowersOfTen{
      1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const std::int64_t negative = *first == '-' ? 1 : 0;
  std::uint64_t digits = 0;
  const char* point = take_digits(first + negative, digits);
  const char* end = *point == '.' ? take_digits(point + 1, digits) : point;
  const std::ptrdiff_t whole = point - first - negative;
  const std::ptrdiff_t decimals = end == point ? 0 : end - point - 1;
  if (whole == 0 || whole + decimals > kMostDigits || *end == 'e' || *end == 'E')
    return scan_any_number(first);
  const auto integer = static_cast<double>(static_cast<std::int64_t>(digits) * (1 - 2 * negative));
  return {.value = integer / kPowersOfTen[decimals],
          .end = end,
          .digits_alone = end == point && (whole == 1 || first[negative] != '0')};
}

/// How a row spells 0, with the separator after it. Wide tables are mostly zeros, and one
/// comparison recognises the next.
struct Zero {
  std::uint32_t bytes = 1;
  std::uint32_t mask = 0;
  std::size_t length = 0;
  std::size_t spelled = 0;  ///< As in `NumberRecord::spelling`.

  Zero() = default;
  Zero(const char* first, const char* end, bool digits_alone)
      : length(end - first), spelled(digits_alone ? 0 : length) {
    if (length >= sizeof bytes) return;
    bytes = 0;
    std::memcpy(&bytes, first, length + 1);
    std::memset(&mask, 0xff, length + 1);
  }

  [[nodiscard]] bool stands_at(const char* first, const char* text_end) const {
    std::uint32_t found = 0;
    if (text_end - first < 4) return false;
    std::memcpy(&found, first, sizeof found);
    return (found & mask) == bytes;
  }
};

}  // namespace

// The NUL after the text ends every scan.
bool NumberRecord::parse(const TextFile& file) {
  const char* const start = std::to_address(file.text().begin());
  const char* const text_end = start + file.text().size();
  const char* next = start;
  Zero zero;
  std::string_view* spelling = spellings_.data();
  for (double& number : numbers_) {
    if (next != start) {
      if (*next != separator_) return false;
      ++next;
    }
    if (zero.stands_at(next, text_end)) {
      number = 0;
      *spelling++ = {next, zero.spelled};
      next += zero.length;
      continue;
    }
    const auto [value, end, digits_alone] = scan_number(next);
    if (end == nullptr) return false;
    if (value == 0 && *end == separator_) zero = Zero(next, end, digits_alone);
    number = value;
    *spelling++ = {next, digits_alone ? next : end};
    next = end;
  }
  if (*next == '\r') ++next;
  bytes_ = next + 1 - start;
  return *next == '\n';
}

}  // namespace ordq
