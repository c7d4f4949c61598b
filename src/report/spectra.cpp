#include "report/spectra.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/amounts.hpp"
#include "report/shares.hpp"
#include "report/shares_text.hpp"
#include "table/output.hpp"

namespace ordq {
namespace {

/// With one or two decimals, or in scientific notation where those would hide the value.
std::string number_text(double value) {
  if (value == 0) return "0";
  if (value < 0.1 || value >= 1e9) return fmt::format("{:.2e}", value);
  return fmt::format("{:.{}f}", value, value < 10 ? 2 : 1);
}

Values values_in(SpectrumUnit unit, const SpectrumTable& table, const Spectrum& spectrum) {
  return values_of(spectrum.in(unit, table.edges), kUsualLevel);
}

Names value_cells(const Values& values, Index bin, bool are_shares) {
  const auto text = [&](const Vector& column) {
    return number_text((are_shares ? 100 : 1) * column[bin]);
  };
  Names cells{fmt::format("{:>9}", text(values.estimate) + (are_shares ? "%" : ""))};
  if (values.low.size() > 0)
    cells.push_back(fmt::format("({:>4} to {:>4})", text(values.low), text(values.high)));
  return cells;
}

std::vector<Names> text_rows(const SpectrumTable& table, const Spectrum& spectrum) {
  const bool are_shares = table.unit == SpectrumUnit::kShares;
  const Values values = values_in(table.unit, table, spectrum);
  const bool adds_densities = table.unit == SpectrumUnit::kCounts && table.edges.size() > 0;
  const Values densities =
      adds_densities ? values_in(SpectrumUnit::kDensities, table, spectrum) : Values{};
  const auto& [bias, coverage] = spectrum.closure;
  std::vector<Names> rows;
  if (!are_shares || bias.size() > 0) {
    const Names units{"share", "events", "density"};
    Names& header =
        rows.emplace_back(Names{"bin", fmt::format("{:>9}", units[static_cast<int>(table.unit)])});
    if (values.low.size() > 0) header.emplace_back();
    if (adds_densities) header.emplace_back("  density");
    if (bias.size() > 0) header.insert(header.end(), {"   bias", "coverage"});
  }
  for (Index bin = 0; bin < count_of(table.bins); ++bin) {
    Names& row = rows.emplace_back(value_cells(values, bin, are_shares));
    row.insert(row.begin(), one_line(table.bins[bin]));
    if (adds_densities) row.push_back(value_cells(densities, bin, false).front());
    if (bias.size() > 0)
      row.insert(row.end(), {fmt::format("{:+6.1f}%", 100 * bias[bin]),
                             fmt::format("{:7.0f}%", 100 * coverage[bin])});
    const double longest = values.estimate.maxCoeff();
    row.push_back(longest > 0 ? bar_of(values.estimate[bin] / longest) : "");
  }
  return rows;
}

void write_spectra_as_text(const SpectrumTable& table, std::FILE* file) {
  for (int i = 0; const Spectrum& spectrum : table.spectra) {
    fmt::print(file, "{}{}: {}\n{}  Refolded: a chi-square of {:.1f} on {}.\n", i++ > 0 ? "\n" : "",
               shown_name(spectrum.sample.name), size_text(spectrum.sample),
               align_columns(text_rows(table, spectrum), "  "), spectrum.refolding.chi_square(),
               counted(spectrum.refolding.cells(), "cell"));
    if (const std::string chosen = spectrum.chosen.text(); !chosen.empty())
      fmt::print(file, "  Chosen: {}.\n", chosen);
  }
  if (table.spectra.front().counts.marginals)
    fmt::print(file, "\nIn brackets are {} intervals.\n", level_text(kUsualLevel));
}

void describe_spectrum(const SpectrumTable& table, const Spectrum& spectrum, Json& json) {
  const auto json_in = [&](SpectrumUnit unit) {
    const auto [estimate, low, high] = values_in(unit, table, spectrum);
    return Json{
        {"estimate", json_list(estimate)}, {"low", json_list(low)}, {"high", json_list(high)}};
  };
  json["counts"] = json_in(SpectrumUnit::kCounts);
  json["densities"] = table.edges.size() > 0 ? json_in(SpectrumUnit::kDensities) : Json();
  json["refolded"] = json_list(spectrum.refolding.expected);
  json["chi_square"] = spectrum.refolding.chi_square();
  json["cells"] = spectrum.refolding.cells();
  json["chosen"] = spectrum.chosen.text();
}

}  // namespace

void write_spectra(const std::string& format, const SpectrumTable& table, const Notices& notices,
                   std::FILE* file) {
  if (format == "text") return write_spectra_as_text(table, file);
  Findings findings = plain_findings(
      table.bins, column_of<std::vector<SampleEstimate>>(table.spectra, &Spectrum::sample));
  std::vector<SampleExtras> extras;
  for (int i = 0; const Spectrum& spectrum : table.spectra) {
    findings.values[i++] = values_in(table.unit, table, spectrum);
    SampleExtras& own = extras.emplace_back();
    own.add_json_keys = [&](Json& json) { describe_spectrum(table, spectrum, json); };
    if (const auto& [bias, coverage] = spectrum.closure; bias.size() > 0)
      own.columns = {{"bias", bias}, {"coverage", coverage}};
  }
  write_findings(format, findings, notices, file, extras);
}

std::string covariances_as_csv(const SpectrumTable& table) {
  TableWriter rows({"sample", "part", "row", "column", "covariance"});
  for (const Spectrum& spectrum : table.spectra) {
    const auto add = [&](const std::string& part, const Matrix& covariance) {
      for (Index row = 0; row < covariance.rows(); ++row) {
        for (Index column = 0; column < covariance.cols(); ++column)
          rows.add(spectrum.sample.name, part, table.bins[row], table.bins[column],
                   covariance(row, column));
      }
    };
    const Distribution distribution = spectrum.in(table.unit, table.edges);
    add("total", distribution.joint.covariance);
    for (const VarianceSource& source : distribution.sources) add(source.name, source.covariance);
  }
  return csv_text(rows.take());
}

}  // namespace ordq
