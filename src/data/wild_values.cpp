#include "data/wild_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ordq {

bool is_like_sentinel(double value) {
  const double size = std::abs(value);
  const std::string digits = fmt::format("{}", size);
  return (digits.size() > 1 && digits.starts_with('9') &&
          digits.find_first_not_of("9.") >= digits.size() - 1 && digits.back() >= '7') ||
         size == 32'767 || size == 32'768 || size == 65'535 || size == 2'147'483'647 ||
         size == 2'147'483'648;
}

bool is_wild(double value, double low, double high, double widths) {
  constexpr double kWidthsOfSentinel = 3;
  const double beyond = std::max(value - high, low - value);
  return high > low && beyond > kWidthsOfSentinel * (high - low) &&
         (beyond > widths * (high - low) || is_like_sentinel(value));
}

bool is_missing_code(double value, double low, double high) {
  return std::abs(value) >= 10 && is_wild(value, low, high, HUGE_VAL);
}

}  // namespace ordq
