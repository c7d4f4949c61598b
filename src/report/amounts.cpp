#include "report/amounts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ordq {

std::string shown_name(const std::string& sample) {
  return sample.empty() ? "(empty)" : one_line(sample);
}

std::string level_text(double level) { return fmt::format("{:.4g}%", 100 * level); }

std::string subject_of(const Quantities& quantities, Index row) {
  return quantities.is_share(row)
             ? fmt::format("the share of “{}”", one_line(quantities.names[row]))
             : "the mean";
}

std::string mean_text(const Quantities& quantities) {
  if (quantities.mean_has_deviation) return "The mean is in the label's own unit.";
  if (!quantities.mean_is_of_ranks && !quantities.mean_is_of_codes) return "";
  const auto values = quantities.coefficients.bottomRows<1>();
  const Index last = quantities.classes() - 1;
  return fmt::format("The mean runs from {} for “{}” to {} for “{}”.", values[0],
                     one_line(quantities.names.front()), values[last],
                     one_line(quantities.names[last]));
}

std::string rank_text(const Values& ranks, Index row) {
  return fmt::format("{} ({} to {})", ranks.estimate[row], ranks.low[row], ranks.high[row]);
}

AmountFormat::AmountFormat(const Quantities& quantities, Index row, bool is_change)
    : row_(row), is_change_(is_change), is_share_(quantities.is_share(row)) {
  if (is_share_) return;
  const auto values = quantities.coefficients.row(row);
  decimals_ = static_cast<int>(
      std::clamp(2.5 - std::log10(values.maxCoeff() - values.minCoeff()) + 0.5, 0.0, 12.0));
}

std::string AmountFormat::number(double value) const {
  const double shown = is_share_ ? 100 * value : value;
  return is_change_ ? fmt::format("{:+.{}f}", shown, decimals_)
                    : fmt::format("{:.{}f}", shown, decimals_);
}

// A share near 1 has the digits of its complement. An estimate far within a wide interval needs no
// more digits.
AmountFormat AmountFormat::fitted_to(const Values& values) const {
  constexpr double kLeastShare = 1e-7;
  AmountFormat fitted = *this;
  const double end = !is_change_ && values.estimate[row_] > 0.5 ? 1 : 0;
  double share = std::abs(values.estimate[row_] - end);
  if (values.low.size() > 0) {
    const double reach =
        std::max(std::abs(values.low[row_] - end), std::abs(values.high[row_] - end));
    if (share < reach / 100 || reach >= 0.05) share = reach;
  }
  if (is_share_ && share >= kLeastShare)
    fitted.decimals_ = std::max(static_cast<int>(-std::floor(std::log10(share))) - 1, 1);
  return fitted;
}

std::string AmountFormat::estimate(const Values& values) const {
  return fitted_to(values).number(values.estimate[row_]) + (is_share_ && !is_change_ ? "%" : "");
}

std::string AmountFormat::interval(const Values& values, int width) const {
  if (values.low.size() == 0) return "";
  const AmountFormat fitted = fitted_to(values);
  return fmt::format("({:>{}} to {:>{}})", fitted.number(values.low[row_]), width,
                     fitted.number(values.high[row_]), width);
}

}  // namespace ordq
