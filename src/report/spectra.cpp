#include "report/spectra.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/amounts.hpp"
#include "report/hepdata.hpp"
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
  return values_of(spectrum.in(unit, table.grid().volumes()), table.level);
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
  const bool adds_densities = table.unit == SpectrumUnit::kCounts && table.grid().has_edges;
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
  for (Index bin = 0; bin < count_of(table.inputs.bins); ++bin) {
    Names& row = rows.emplace_back(value_cells(values, bin, are_shares));
    row.insert(row.begin(), one_line(table.inputs.bins[bin]));
    if (adds_densities) row.push_back(value_cells(densities, bin, false).front());
    if (bias.size() > 0)
      row.insert(row.end(), {fmt::format("{:+6.1f}%", 100 * bias[bin]),
                             fmt::format("{:7.0f}%", 100 * coverage[bin])});
    const double longest = values.estimate.maxCoeff();
    row.push_back(longest > 0 ? bar_of(values.estimate[bin] / longest) : "");
  }
  return rows;
}

std::string test_text(const TheoryTest& test) {
  return fmt::format("{}: a chi-square of {:.1f} on {} of freedom, and a p-value of {:.2g}",
                     ticked(test.name), test.chi_square, counted(test.freedom, "degree"),
                     test.p_value);
}

void write_spectra_as_text(const SpectrumTable& table, std::FILE* file) {
  for (int i = 0; const Spectrum& spectrum : table.spectra) {
    fmt::print(file, "{}{}: {}\n{}  Refolded: a chi-square of {:.1f} on {}.\n", i++ > 0 ? "\n" : "",
               shown_name(spectrum.sample.name), size_text(spectrum.sample),
               align_columns(text_rows(table, spectrum), "  "), spectrum.refolding.chi_square(),
               counted(spectrum.refolding.cells, "cell"));
    if (const std::string chosen = spectrum.chosen.text(); !chosen.empty())
      fmt::print(file, "  Chosen: {}.\n", chosen);
    for (const TheoryTest& test : spectrum.theories)
      fmt::print(file, "  Theory {}.\n", test_text(test));
  }
  if (const Spectrum& first = table.spectra.front(); first.counts.marginals)
    fmt::print(file, "\nIn brackets are {} intervals{}.\n", level_text(table.level),
               first.omits_bias ? fmt::format(" from {}", kStatisticalOnly) : "");
}

void describe_spectrum(const SpectrumTable& table, const Spectrum& spectrum, Json& json) {
  const auto json_in = [&](SpectrumUnit unit) {
    const auto [estimate, low, high] = values_in(unit, table, spectrum);
    return Json{
        {"estimate", json_list(estimate)}, {"low", json_list(low)}, {"high", json_list(high)}};
  };
  json["counts"] = json_in(SpectrumUnit::kCounts);
  json["densities"] = table.grid().has_edges ? json_in(SpectrumUnit::kDensities) : Json();
  json["refolded"] = json_list(spectrum.refolding.expected);
  json["chi_square"] = spectrum.refolding.chi_square();
  json["cells"] = spectrum.refolding.cells;
  json["chosen"] = spectrum.chosen.text();
  json["statistical_only"] = spectrum.omits_bias;
  if (spectrum.omits_bias) json["errors"] = kStatisticalOnly;
  json["edges"] = Json();
  for (const TrueAxis& axis : table.grid().axes) {
    if (table.grid().has_edges) json["edges"].push_back(json_list(axis.reported_edges()));
  }
  json["theories"] = Json::array();
  for (const TheoryTest& test : spectrum.theories)
    json["theories"].push_back({{"name", test.name},
                                {"chi_square", test.chi_square},
                                {"freedom", test.freedom},
                                {"p_value", test.p_value},
                                {"folded", json_list(test.folded)}});
}

SampleExtras extras_of(const std::string& format, const SpectrumTable& table,
                       const Spectrum& spectrum) {
  SampleExtras extras{
      .add_json_keys = [&](Json& json) { describe_spectrum(table, spectrum, json); }};
  if (const auto& [bias, coverage] = spectrum.closure; bias.size() > 0)
    extras.columns = {{"bias", bias}, {"coverage", coverage}};
  const int axes = table.grid().has_edges ? table.grid().dimensions() : 0;
  for (int axis = 0; axis < axes; ++axis) {
    const std::string ending = axes > 1 ? fmt::format("_{}", axis + 1) : "";
    const auto [low, high] = table.bin_edges(axis);
    extras.columns.insert(extras.columns.end(),
                          {{"bin_low" + ending, low}, {"bin_high" + ending, high}});
  }
  if (format != "csv") return extras;
  const Vector ones = Vector::Ones(count_of(table.inputs.bins));
  if (table.unit == SpectrumUnit::kDensities) extras.columns.emplace_back("density", ones);
  if (spectrum.omits_bias) extras.columns.emplace_back("statistical_only", ones);
  return extras;
}

}  // namespace

Interval SpectrumTable::bin_edges(int axis) const {
  const auto places = column_of<std::vector<Index>>(
      grid().reported(), [&](int bin) { return grid().bin_along(axis, bin); });
  const Vector& edges = grid().axes[axis].edges;
  return {.low = edges(places), .high = edges.tail(edges.size() - 1)(places)};
}

void write_spectra(const std::string& format, const SpectrumTable& table, const Notices& notices,
                   std::FILE* file) {
  if (format == "text") return write_spectra_as_text(table, file);
  if (format == "hepdata") return fmt::print(file, "{}", hepdata_table(table));
  Findings findings = plain_findings(
      table.inputs.bins, column_of<std::vector<SampleEstimate>>(table.spectra, &Spectrum::sample));
  findings.level = table.level;
  std::vector<SampleExtras> extras;
  for (int i = 0; const Spectrum& spectrum : table.spectra) {
    findings.values[i++] = values_in(table.unit, table, spectrum);
    extras.push_back(extras_of(format, table, spectrum));
  }
  write_findings(format, findings, notices, file, extras);
}

Notices notes_beside(const std::string& format, const SpectrumTable& table) {
  Notices notes;
  if (format == "text" || format == "json") return notes;
  for (const Spectrum& spectrum : table.spectra) {
    for (const TheoryTest& test : spectrum.theories)
      notes.push_back(note(fmt::format("sample `{}`, theory {}", shown_name(spectrum.sample.name),
                                       test_text(test))));
  }
  if (const Spectrum& first = table.spectra.front();
      format == "csv" && first.omits_bias && first.counts.marginals)
    notes.push_back(note(fmt::format("the intervals are from {}", kStatisticalOnly)));
  return notes;
}

std::string covariances_as_csv(const SpectrumTable& table) {
  TableWriter rows({"sample", "part", "row", "column", "covariance"});
  for (const Spectrum& spectrum : table.spectra) {
    const auto add = [&](const std::string& part, const Matrix& covariance) {
      for (Index row = 0; row < covariance.rows(); ++row) {
        for (Index column = 0; column < covariance.cols(); ++column)
          rows.add(spectrum.sample.name, part, table.inputs.bins[row], table.inputs.bins[column],
                   covariance(row, column));
      }
    };
    const Distribution distribution = spectrum.in(table.unit, table.grid().volumes());
    add("total", distribution.joint.covariance);
    for (const VarianceSource& source : distribution.sources) add(source.name, source.covariance);
  }
  return csv_text(rows.take());
}

}  // namespace ordq
