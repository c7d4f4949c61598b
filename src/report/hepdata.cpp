#include "report/hepdata.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "table/cell_text.hpp"
#include "table/json.hpp"

namespace ordq {
namespace {

/// A string of JSON is one of YAML too, and stays text whatever it spells.
std::string yaml_text(const std::string& text) {
  return Json(one_line(text)).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// YAML 1.1 takes `1e-05` for text, and `1.0e-05` for a number.
std::string yaml_number(double value) {
  std::string text = fmt::format("{}", value);
  if (const std::size_t exponent = text.find('e');
      exponent != std::string::npos && text.find('.') == std::string::npos)
    text.insert(exponent, ".0");
  return text;
}

std::string yaml_range(double low, double high) {
  return fmt::format("  - {{low: {}, high: {}}}\n", yaml_number(low), yaml_number(high));
}

/// HEPData refuses a name such as `10-20`, and wants its two ends.
std::string yaml_bin(const std::string& name) {
  for (std::size_t dash = name.find('-', 1); dash != std::string::npos;
       dash = name.find('-', dash + 1)) {
    const std::optional<double> low = parse_number(trim(name.substr(0, dash)));
    const std::optional<double> high = parse_number(trim(name.substr(dash + 1)));
    if (low && high) return yaml_range(*low, *high);
  }
  return fmt::format("  - {{value: {}}}\n", yaml_text(name));
}

std::string yaml_header(const std::string& name) {
  return fmt::format("- header: {{name: {}}}\n", yaml_text(name));
}

std::string independent_variables(const SpectrumTable& table) {
  std::string text = "independent_variables:\n";
  if (!table.grid().has_edges) {
    text += yaml_header("bin") + "  values:\n";
    for (const std::string& name : table.inputs.bins) text += yaml_bin(name);
    return text;
  }
  for (int axis = 0; axis < table.grid().dimensions(); ++axis) {
    const std::string& title = table.inputs.axes[axis];
    text += yaml_header(title.empty() ? fmt::format("true value {}", axis + 1) : title);
    text += "  values:\n";
    const auto [low, high] = table.bin_edges(axis);
    for (Index bin = 0; bin < low.size(); ++bin) text += yaml_range(low[bin], high[bin]);
  }
  return text;
}

/// How a shift of the counts moves the values in the table's unit.
Vector shift_in(const SpectrumTable& table, const Vector& counts, const Vector& shift) {
  if (table.unit == SpectrumUnit::kCounts) return shift;
  if (table.unit == SpectrumUnit::kDensities) return shift.cwiseQuotient(table.grid().volumes());
  return (counts + shift) / (counts + shift).sum() - counts / counts.sum();
}

/// The entry of each bin under `errors`.
Names errors_of(const SpectrumTable& table, const Spectrum& spectrum,
                const VarianceSource& source) {
  const std::string label = yaml_text(source.name);
  const VariationShift* shift = find_named(spectrum.shifts, source.name);
  Names entries;
  if (shift != nullptr && shift->down.size() > 0) {
    const Vector up = shift_in(table, spectrum.counts.estimate, shift->up);
    const Vector down = shift_in(table, spectrum.counts.estimate, shift->down);
    for (Index bin = 0; bin < up.size(); ++bin)
      entries.push_back(fmt::format("    - {{label: {}, asymerror: {{plus: {}, minus: {}}}}}\n",
                                    label, yaml_number(up[bin]), yaml_number(down[bin])));
    return entries;
  }
  for (const double variance : source.covariance.diagonal())
    entries.push_back(fmt::format("    - {{label: {}, symerror: {}}}\n", label,
                                  yaml_number(std::sqrt(std::max(variance, 0.0)))));
  return entries;
}

std::string dependent_variable(const SpectrumTable& table, const Spectrum& spectrum) {
  constexpr std::array kNames{"share", "events", "events per unit"};
  const auto qualifier = [](const std::string& name, const std::string& value) {
    return fmt::format("  - {{name: {}, value: {}}}\n", yaml_text(name), yaml_text(value));
  };
  std::string text = yaml_header(kNames.at(static_cast<int>(table.unit))) + "  qualifiers:\n";
  text += qualifier("sample", spectrum.sample.name);
  text += qualifier("errors", spectrum.omits_bias
                                  ? fmt::format("one standard deviation; {}", kStatisticalOnly)
                                  : "one standard deviation");
  const Distribution values = spectrum.in(table.unit, table.grid().volumes());
  std::vector<Names> errors;
  for (const VarianceSource& source : values.sources) {
    if (!source.covariance.isZero(0)) errors.push_back(errors_of(table, spectrum, source));
  }
  text += "  values:\n";
  for (Index bin = 0; bin < values.estimate.size(); ++bin) {
    text += fmt::format("  - value: {}\n", yaml_number(values.estimate[bin]));
    if (values.joint.covariance(bin, bin) <= 0) continue;  // HEPData refuses errors that are all 0.
    text += "    errors:\n";
    for (const Names& of_source : errors) text += of_source[bin];
  }
  return text;
}

}  // namespace

std::string hepdata_table(const SpectrumTable& table) {
  std::string text = independent_variables(table) + "dependent_variables:\n";
  for (const Spectrum& spectrum : table.spectra) text += dependent_variable(table, spectrum);
  return text;
}

}  // namespace ordq
