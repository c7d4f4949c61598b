#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "apply/request.hpp"
#include "cli/flag_advice.hpp"
#include "cli/flags.hpp"
#include "report/columns.hpp"
#include "store/model_file.hpp"

namespace ordq::cli {
namespace {

DataSpec data_spec(const FitOptions& options) {
  DataSpec spec{.path = input_path(options.file),
                .format = options.input_format,
                .table = options.table,
                .csv = with_marks({.header = !options.no_header}, options.marks),
                .label = options.label,
                .classes = {.cuts = options.cuts, .classes = options.classes},
                .features = options.posteriors.empty() ? options.features : options.posteriors,
                .drop = options.drop,
                .categorical = options.categorical,
                .group = options.group,
                .text = options.predictions.empty() ? options.text : options.predictions,
                .standardize = !options.no_standardize};
  for (std::string& name : spec.classes.classes) name = std::string(trim(name));
  if (options.unordered) spec.classes.ordered = false;
  if (std::ranges::adjacent_find(options.cuts, std::greater_equal()) != options.cuts.end() ||
      !vector_of(options.cuts).allFinite())
    throw InputError("the cuts do not ascend", {}, "give `--cuts` rising numbers");
  if (std::max(options.cuts.size() + 1, options.classes.size()) > kMostClasses)
    throw InputError(fmt::format("there are more than {} classes", kMostClasses), {}, "merge some");
  if (!std::ranges::all_of(options.classes, is_text))
    throw InputError("a class's name is not UTF-8 text", {}, "correct `--classes`");
  return spec;
}

std::string data_summary(const Dataset& data, const FitOptions& options) {
  Names columns = names_of(data.features);
  if (data.text_column >= 0)
    columns.insert(columns.begin(), data.plan.header.names[data.text_column]);
  Names classes = data.outline.classes;
  for (int label = 0; const int size : class_sizes(data.outline.labels, count_of(classes))) {
    classes[label] = fmt::format("{} ({})", one_line(classes[label]), fmt::group_digits(size));
    ++label;
  }
  std::string text =
      fmt::format("Rows:     {}\nClasses:  {}\n", fmt::group_digits(data.rows.count()),
                  fmt::join(classes, data.outline.ordered && options.cuts.empty() ? " < " : "; "));
  text += "Columns:  " + (columns.empty() ? "sparse features" : listed(columns));
  if (!options.text.empty()) text += columns.size() > 1 ? ", the first as text" : " as text";
  return text + '\n';
}

std::string assessment_summary(const Assessment& assessment) {
  constexpr const char* kIndent = "          ";
  if (assessment.expectations.empty()) return "";
  std::vector<Names> rows{{"", "ordq", assessment.baseline, "training shares"}};
  if (assessment.expectations.front().choice.intervals)
    rows.front().emplace_back("95% intervals hold");
  for (const auto& [samples, score, baseline_error] : assessment.expectations) {
    Names& row = rows.emplace_back(Names{samples});
    for (const double error : {score.error, baseline_error, score.training_error})
      row.push_back(fmt::format("{:.4f}", error));
    if (score.intervals) row.push_back(fmt::format("{:.0f}%", 100 * score.intervals->coverage));
  }
  std::string text = fmt::format(
      "Expect:   this mean {} on samples of {}, from rows that took no part in the choice\n{}",
      assessment.measure.label, assessment.sample_size, align_columns(rows, kIndent));
  if (!assessment.unmeasured.empty())
    text += fmt::format("{}A strong shift cannot be measured, as {}.\n", kIndent,
                        assessment.unmeasured);
  return text;
}

int fit_file(const FitOptions& options) {
  if (options.file.empty() || options.label.empty())
    throw InputError("`fit` needs a labelled file and the name of its label", {},
                     "write `ordq fit FILE --label COLUMN -o MODEL.h5`");
  FitRequest request{.method = options.method,
                     .classifier = options.classifier,
                     .params = options.params,
                     .shift = options.shift,
                     .seed = Key().with(options.seed),
                     .threads = thread_count(options.threads)};
  if (!options.posteriors.empty()) request.scores = FitRequest::Scores::kPosteriors;
  if (!options.predictions.empty()) request.scores = FitRequest::Scores::kPredictions;
  check_request(request);
  const DataSpec spec = data_spec(options);
  Notices notices;
  Places places;
  places.set("", {.file = spec.path});
  const Dataset data = load_dataset(spec, request.seed, places, notices);
  if (!data.outline.ordered && !options.unordered && data.outline.classes.size() > 2)
    notices.emplace_back(
        "note: the classes are taken to have no order; if they have one, list them with "
        "`--classes`");
  const auto [quantifier, candidates, assessment] =
      fit_request(request, data, spec, [&](const Notices& more) {
        print(notices);
        print(more);
      });
  write_model(options.output, quantifier);
  print(quantifier.warnings);
  fmt::print("{}Method:   {}", data_summary(data, options), quantifier.recipe.text());
  if (candidates > 1) fmt::print(", the best of {}", counted(candidates, "setting"));
  fmt::print("\n{}", assessment ? assessment_summary(*assessment) : "");
  return kDone;
}

}  // namespace

int fit(const FitOptions& options) {
  require_model_output(options.output);
  return options.from.empty() ? with_flags_for_keys([&] { return fit_file(options); })
                              : fit_winner(options);
}

}  // namespace ordq::cli
