#include "report/shares.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "data/paths.hpp"
#include "data/prevalences.hpp"
#include "report/columns.hpp"
#include "report/escape.hpp"

namespace ordq {
namespace {

using Samples = std::vector<SampleEstimate>;

std::string shown_name(const SampleEstimate& sample) {
  return sample.name.empty() ? "(empty)" : one_line(sample.name);
}

/// In eighths of a character.
std::string bar(double share_of_longest) {
  constexpr int kLongest = 40;
  const auto eighths = std::lround(share_of_longest * kLongest * 8);
  std::string text;
  for (long i = 0; i < eighths / 8; ++i) text += "█";
  if (eighths % 8 > 0) append_character(text, static_cast<std::int32_t>(U'█' + 8 - eighths % 8));
  return text;
}

std::string diagnosis_text(const Diagnosis& diagnosis) {
  const auto& [sample_size, labelled_set, drift] = diagnosis.variance;
  return fmt::format(
      "  Drift: {}. Uncertainty: {:.0f}% sample size, {:.0f}% labelled set, {:.0f}% drift.\n",
      diagnosis.drift ? fmt::format("{:.2f} SD", *diagnosis.drift) : "not measurable",
      100 * sample_size, 100 * labelled_set, 100 * drift);
}

void write_text(const Names& classes, const Samples& samples, std::FILE* file) {
  double longest = 0;
  for (const SampleEstimate& sample : samples)
    longest = std::max(longest, sample.shares.maxCoeff());
  for (const SampleEstimate& sample : samples) {
    std::vector<Names> rows;
    for (Index j = 0; const std::string& name : classes) {
      Names& row =
          rows.emplace_back(Names{one_line(name), fmt::format("{:5.1f}%", 100 * sample.shares[j])});
      if (sample.low.size() > 0)
        row.push_back(
            fmt::format("({:4.1f} to {:4.1f})", 100 * sample.low[j], 100 * sample.high[j]));
      row.push_back(bar(sample.shares[j++] / longest));
    }
    const bool whole = sample.size == std::rint(sample.size) && sample.size < 1e15;
    fmt::print(
        file, "{}{}: {}\n{}", &sample == samples.data() ? "" : "\n", shown_name(sample),
        whole ? counted(std::llround(sample.size), "item") : fmt::format("{:g} items", sample.size),
        align_columns(rows, "  "));
    if (sample.diagnosis) fmt::print(file, "{}", diagnosis_text(*sample.diagnosis));
  }
  if (samples.front().low.size() > 0) fmt::print(file, "\nIn brackets are 95% intervals.\n");
  const std::optional<Diagnosis>& first = samples.front().diagnosis;
  if (!first) return;
  fmt::print(file, "More labels would shrink only the labelled set's part of the uncertainty.\n");
  if (!first->drift && first->variance.drift > 0)
    fmt::print(
        file,
        "Labels alone cannot show drift, so the intervals allow for a usual amount. If there "
        "is none,\nfit with `--shift prior`, or for rows from the same corpus `--shift none`.\n");
}

void write_csv(const Names& classes, const Samples& samples, std::FILE* file) {
  fmt::print(file, "sample,class,estimate,low,high\n");
  for (const SampleEstimate& sample : samples) {
    for (Index j = 0; j < count_of(classes); ++j) {
      fmt::print(file, "{},{},{},{}\n", csv_field(sample.name), csv_field(classes[j]),
                 sample.shares[j],
                 sample.low.size() > 0 ? fmt::format("{},{}", sample.low[j], sample.high[j]) : ",");
    }
  }
}

std::string json_list(Names texts) {
  for (std::string& text : texts) text = json_text(text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string json_list(const Vector& numbers) {
  return numbers.size() > 0 ? fmt::format("[{}]", fmt::join(span_of(numbers), ", ")) : "null";
}

/// The keys `drift`, `moved` and `uncertainty`.
std::string json_diagnosis(const SampleEstimate& sample) {
  if (!sample.diagnosis) return R"("drift": null, "moved": [], "uncertainty": null)";
  Names moved;
  for (const auto& [name, deviations] : sample.moved)
    moved.push_back(fmt::format(R"({{"feature": {}, "by": {}}})", json_text(name), deviations));
  const auto& [drift, is_large, variance] = *sample.diagnosis;
  return fmt::format(
      R"("drift": {}, "moved": [{}], "uncertainty": {{"sample_size": {}, "labelled_set": {}, "drift": {}}})",
      drift ? fmt::format("{}", *drift) : "null", fmt::join(moved, ", "), variance.sample_size,
      variance.labelled_set, variance.drift);
}

/// The notices with this start, without it.
Names notices_after(std::string_view start, const Names& notices) {
  Names texts;
  for (const std::string& notice : notices) {
    if (notice.starts_with(start)) texts.push_back(notice.substr(start.size()));
  }
  return texts;
}

void write_json(const Names& classes, const Samples& samples, const Names& notices,
                std::FILE* file) {
  fmt::print(file, "{{\n  \"classes\": {},\n  \"samples\": [\n", json_list(classes));
  for (const SampleEstimate& sample : samples) {
    fmt::print(
        file,
        R"(    {{"sample": {}, "size": {}, "estimate": {}, "low": {}, "high": {}, "warnings": {}, {}}}{})"
        "\n",
        json_text(sample.name), sample.size, json_list(sample.shares), json_list(sample.low),
        json_list(sample.high), json_list(sample.warnings), json_diagnosis(sample),
        &sample == &samples.back() ? "" : ",");
  }
  fmt::print(file, "  ],\n  \"warnings\": {},\n  \"notes\": {}\n}}\n",
             json_list(notices_after("warning: ", notices)),
             json_list(notices_after("note: ", notices)));
}

/// Files that are named by numbers keep them as their ids, whatever their order on the command
/// line.
void write_lequa(const Names& classes, const Samples& samples, std::FILE* file) {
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
    const Vector shares = sample->shares(order);
    fmt::print(file, "{},{}\n", id, fmt::join(span_of(shares), ","));
  }
}

}  // namespace

Names share_formats() { return {"text", "csv", "json", "lequa"}; }

void write_shares(const std::string& format, const Names& classes, const Samples& samples,
                  const Names& notices, std::FILE* file) {
  if (format == "json") return write_json(classes, samples, notices, file);
  const std::map<std::string, decltype(&write_text)> writers{
      {"text", write_text}, {"csv", write_csv}, {"lequa", write_lequa}};
  writers.at(format)(classes, samples, file);
}

Names warnings_of(const Samples& samples) {
  constexpr int kMostShown = 10;
  Names lines;
  int all = 0;
  for (const SampleEstimate& sample : samples) {
    for (const std::string& warning : sample.warnings) {
      if (++all <= kMostShown)
        lines.push_back(fmt::format("warning: sample `{}`: {}", shown_name(sample), warning));
    }
  }
  if (all > kMostShown)
    lines.push_back(
        fmt::format("warning: and {} more; `--format json` lists them all", all - kMostShown));
  return lines;
}

}  // namespace ordq
