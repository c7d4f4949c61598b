#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/fitting.hpp"
#include "cli/flags.hpp"
#include "cli/status_line.hpp"
#include "store/model_file.hpp"
#include "table/output.hpp"

namespace ordq::cli {
namespace {

std::string data_summary(const Dataset& data, const DataSpec& given) {
  Names columns = names_of(data.features);
  if (data.text_column >= 0)
    columns.insert(columns.begin(), data.plan.header.names[data.text_column]);
  Names classes = data.info.classes;
  for (int label = 0; const int size : class_sizes(data.info.labels, count_of(classes))) {
    classes[label] = fmt::format("{} ({})", one_line(classes[label]), fmt::group_digits(size));
    ++label;
  }
  std::string text = fmt::format(
      "Rows:     {}\nClasses:  {}\n", fmt::group_digits(data.rows.count()),
      fmt::join(classes, data.info.ordered && given.classes.cuts.empty() ? " < " : "; "));
  text += "Columns:  " + (columns.empty() ? "sparse features" : listed(columns));
  if (!given.text.empty()) text += columns.size() > 1 ? ", the first as text" : " as text";
  return text + '\n';
}

std::string encoder_summary(const Preprocessor& preprocessor) {
  const std::optional<PretrainedEncoder> encoder = preprocessor.pretrained();
  if (!encoder) return "";
  const bool has_terms = std::get<Encoder>(preprocessor.encoding).state().has("text/terms");
  return fmt::format("Encoder:  {}, {} TF-IDF\n", one_line(encoder->text()),
                     has_terms ? "beside" : "without");
}

std::string assessment_summary(const Assessment& assessment) {
  constexpr const char* kIndent = "          ";
  if (assessment.expectations.empty()) return "";
  std::vector<Names> rows{{"", "ordq", assessment.baseline, "training shares"}};
  if (assessment.expectations.front().intervals) rows.front().emplace_back("95% intervals hold");
  const auto figure = [](std::optional<double> error) {
    return error ? fmt::format("{:.4f}", *error) : "-";
  };
  for (const auto& [samples, error, intervals, baseline, training] : assessment.expectations) {
    rows.push_back({samples, figure(error), figure(baseline), figure(training)});
    if (intervals) rows.back().push_back(fmt::format("{:.0f}%", 100 * intervals->coverage));
  }
  std::string text = fmt::format(
      "Expect:   this mean {} on samples of {}, from rows that took no part in the choice\n{}",
      assessment.measure.label, assessment.sample_size, align_columns(rows, kIndent));
  if (!assessment.obstacle.empty())
    text +=
        fmt::format("{}A strong shift cannot be measured, as {}.\n", kIndent, assessment.obstacle);
  return text;
}

int fit_file(const FitOptions& options) {
  DataSpec spec = options.data;
  if (spec.label.empty()) spec.label = format_of(options.file, spec.format).label;
  if (spec.terms.tokens.empty()) spec.terms.tokens = kAnyScript;
  if (options.file.empty() || spec.label.empty())
    throw InputError("`fit` needs a labelled file and the name of its label", {},
                     "write `ordq fit FILE --label COLUMN -o MODEL.h5`");
  StatusLine line;
  FitRequest request{.method = options.method,
                     .classifier = options.classifier,
                     .params = options.params,
                     .shift = options.shift,
                     .seed = options.seed,
                     .threads = thread_count(options.threads),
                     .monitor = line.monitor()};
  spec.path = input_path(options.file);
  if (!options.posteriors.empty()) {
    request.scores = FitRequest::Scores::kPosteriors;
    spec.features = options.posteriors;
  }
  const auto tell = [&](const Notices& notices) {
    line.clear();
    print(notices, as_flag);
  };
  const auto [data, outcome] = api::fit_file(request, spec, tell);
  const auto& [quantifier, candidates, assessment] = outcome;
  write_model(options.output, quantifier);
  tell(quantifier.warnings);
  fmt::print("{}{}Method:   {}", data_summary(*data, options.data),
             encoder_summary(quantifier.preprocessor), quantifier.recipe.text());
  if (candidates > 1) fmt::print(", the best of {}", counted(candidates, "setting"));
  fmt::print("\n{}", assessment ? assessment_summary(*assessment) : "");
  return kDone;
}

}  // namespace

int fit(const FitOptions& options) {
  require_model_output(options.output);
  // A study's data are described by a job, so those messages name its keys.
  return options.from.empty() ? fit_file(options)
                              : report_errors([&] { return fit_winner(options); });
}

}  // namespace ordq::cli
