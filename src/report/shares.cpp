#include "report/shares.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "data/paths.hpp"
#include "data/prevalences.hpp"
#include "report/amounts.hpp"
#include "report/escape.hpp"
#include "report/shares_text.hpp"
#include "table/output.hpp"

namespace ordq {
namespace {

using Samples = std::vector<SampleEstimate>;

void write_csv(const Findings& findings, const std::vector<SampleExtras>& extras, std::FILE* file) {
  std::string header = "sample,class,estimate,low,high";
  for (const auto& [name, numbers] : extras.front().columns) header += ',' + name;
  fmt::print(file, "{}\n", header);
  const auto write = [&](int sample, const Values& values) {
    for (Index j = 0; const std::string& name : findings.quantities.names) {
      std::string rest =
          values.low.size() > 0 ? fmt::format("{},{}", values.low[j], values.high[j]) : ",";
      for (const auto& [title, numbers] : extras[sample].columns)
        rest += fmt::format(",{}", numbers[j]);
      fmt::print(file, "{},{},{},{}\n", csv_field(findings.samples[sample].name), csv_field(name),
                 values.estimate[j++], rest);
    }
  };
  for (const Difference& difference : findings.differences)
    write(difference.sample, difference.values);
  for (int i = 0; i < count_of(findings.values) && findings.differences.empty(); ++i)
    write(i, findings.values[i]);
}

std::string json_texts(Names texts) {
  for (std::string& text : texts) text = json_text(text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

/// The keys `drift`, `moved` and `uncertainty`.
std::string json_diagnosis(const SampleEstimate& sample) {
  Names moved;
  for (const auto& [name, deviations] : sample.drift.moved)
    moved.push_back(fmt::format(R"({{"feature": {}, "by": {}}})", json_text(name), deviations));
  Names sources;
  for (const VarianceSource& source : sample.distribution.sources)
    sources.push_back(fmt::format("{}: {}", json_text(source.name), source.share));
  const std::optional<double> drift = sample.drift.deviations;
  return fmt::format(R"("drift": {}, "moved": [{}], "uncertainty": {})",
                     drift ? fmt::format("{}", *drift) : "null", fmt::join(moved, ", "),
                     sources.empty() ? "null" : fmt::format("{{{}}}", fmt::join(sources, ", ")));
}

/// The messages of the warnings, or of the other notices.
Names messages_of(const Notices& notices, bool of_warnings) {
  Names texts;
  for (const Notice& notice : notices) {
    if (notice.is_warning() == of_warnings) texts.push_back(notice.message.text());
  }
  return texts;
}

/// `more` are further keys, each after a comma.
std::string json_sample(const Findings& findings, int i, const Values& values,
                        const std::string& more) {
  const SampleEstimate& sample = findings.samples[i];
  return fmt::format(
      R"(    {{"sample": {}, "by": {}, "size": {}, "effective_size": {}, "gold": {}, "estimate": {}, "low": {}, "high": {}, "warnings": {}, {}{}}})",
      json_text(sample.name), json_texts(findings.order.keys[i].values), sample.size,
      sample.effective_size(), sample.gold, json_list(values.estimate), json_list(values.low),
      json_list(values.high), json_texts(sample.warnings), json_diagnosis(sample), more);
}

void write_json(const Findings& findings, const std::vector<SampleExtras>& extras,
                const Notices& notices, std::FILE* file) {
  Names samples;
  for (const auto& [sample, against, values, significant] : findings.differences) {
    const auto truths =
        column_of<Names>(significant, [](bool holds) { return holds ? "true" : "false"; });
    samples.push_back(json_sample(
        findings, sample, values,
        fmt::format(R"(, "against": {}, "significant": [{}])",
                    json_text(findings.samples[against].name), fmt::join(truths, ", "))));
  }
  for (int i = 0; i < count_of(findings.values) && findings.differences.empty(); ++i) {
    std::string more = extras[i].json_keys;
    for (const auto& [name, numbers] : extras[i].columns)
      more += fmt::format(", {}: {}", json_text(name), json_list(numbers));
    samples.push_back(json_sample(findings, i, findings.values[i], more));
  }
  fmt::print(file, "{{\n  \"classes\": {},\n  \"level\": {},\n  \"samples\": [\n{}\n",
             json_texts(findings.quantities.names), findings.level, fmt::join(samples, ",\n"));
  fmt::print(file, "  ],\n  \"warnings\": {},\n  \"notes\": {}\n}}\n",
             json_texts(messages_of(notices, true)), json_texts(messages_of(notices, false)));
}

/// Files that are named by numbers keep them as their ids, whatever their order on the command
/// line.
void write_lequa(const Findings& findings, std::FILE* file) {
  const Names classes = findings.classes();
  const Samples& samples = findings.samples;
  std::map<std::int64_t, const SampleEstimate*> by_id;
  for (const SampleEstimate& sample : samples) {
    if (const std::optional<std::int64_t> id =
            number_of_file(std::filesystem::path(sample.name).filename()))
      by_id.emplace(*id, &sample);
  }
  if (by_id.size() < samples.size()) {
    by_id.clear();
    for (const SampleEstimate& sample : samples) by_id.emplace(std::ssize(by_id), &sample);
  }
  const Items order = submission_order(classes);
  fmt::print(file, "id,{}\n", fmt::join(numbers_below(count_of(classes)), ","));
  for (const auto& [id, sample] : by_id) {
    const Vector shares = sample->shares()(order);
    fmt::print(file, "{},{}\n", id, fmt::join(span_of(shares), ","));
  }
}

}  // namespace

std::string json_list(const Vector& numbers) {
  return numbers.size() > 0 ? fmt::format("[{}]", fmt::join(span_of(numbers), ", ")) : "null";
}

Names share_formats() { return {"text", "csv", "json", "lequa"}; }

void write_findings(const std::string& format, const Findings& findings, const Notices& notices,
                    std::FILE* file, std::vector<SampleExtras> extras) {
  extras.resize(findings.samples.size());
  if (format == "json") return write_json(findings, extras, notices, file);
  if (format == "csv") return write_csv(findings, extras, file);
  (format == "lequa" ? write_lequa : write_as_text)(findings, file);
}

void write_draws(const Findings& findings, int count, std::FILE* file) {
  const auto classes = column_of<Names>(findings.quantities.names, csv_field);
  std::string text = "sample,draw,class,share\n";
  for_each_draw(findings, count, [&](int sample, const Matrix& draws) {
    const std::string name = csv_field(findings.samples[sample].name);
    for (Index draw = 0; draw < draws.rows(); ++draw) {
      for (Index j = 0; j < draws.cols(); ++j)
        fmt::format_to(std::back_inserter(text), "{},{},{},{}\n", name, draw, classes[j],
                       draws(draw, j));
      fmt::print(file, "{}", std::exchange(text, {}));
    }
  });
}

Notices warnings_of(const Samples& samples, std::string_view hint) {
  constexpr int kMostShown = 10;
  Notices lines;
  int all = 0;
  for (const SampleEstimate& sample : samples) {
    for (const std::string& text : sample.warnings) {
      if (++all <= kMostShown)
        lines.push_back(warning(fmt::format("sample `{}`: {}", shown_name(sample.name), text)));
    }
  }
  if (all > kMostShown)
    lines.push_back(warning(fmt::format("and {} more{}", all - kMostShown, hint)));
  return lines;
}

}  // namespace ordq
