#include <fmt/format.h>
#include <malloc.h>

#include "api/fitting.hpp"
#include "cli/flags.hpp"
#include "cli/items_file.hpp"
#include "cli/new_rows.hpp"
#include "cli/status_line.hpp"
#include "data/paths.hpp"
#include "infer/multi_label.hpp"
#include "infer/question_options.hpp"
#include "report/page/findings_page.hpp"
#include "report/page/trend.hpp"
#include "report/shares.hpp"
#include "store/model_file.hpp"
#include "table/output.hpp"

namespace ordq::cli {
namespace {

struct EstimateOptions {
  Names files{};
  std::string model{};  ///< `completed` moves it here from the files.
  Questions questions{};
  std::string plot{};
  std::string report{};
  std::string items{};
  std::string format = "text";
  api::FitSettings fitting{};  ///< With a model, only its options on reading apply.
  int threads = 0;
};

/// The options of `fit` that apply without a model, but for those on reading.
OptionTable fitting_options(api::FitSettings& settings) {
  OptionTable table = api::fit_options(settings);
  Names others = names_of(reading_options(settings.data));
  others.insert(others.end(), {"label", "weight", "drop", "encoder"});
  std::erase_if(table, [&](const Option& own) { return position_in(others, own.name); });
  return table;
}

OptionTable estimate_options(EstimateOptions& options) {
  const OptionTable inputs{positional(
      "FILE", &options.files,
      "A model of `ordq fit`, unless ordq is to fit on the gold rows, and then a sample in each "
      "file; - is standard input, and a folder its numbered files")};
  const OptionTable outputs{
      {.name = "report",
       .field = &options.report,
       .help = "Write a page with the trend, the changes and the warnings",
       .placeholder = "FILE.html"},
      {.name = "plot",
       .field = &options.plot,
       .help = "Draw the shares along the samples; it implies --interval",
       .placeholder = "FILE.svg"},
      {.name = "items",
       .field = &options.items,
       .help = "Write each row's class probabilities, adjusted to its sample's estimate",
       .placeholder = "FILE.csv"},
      output_format_option(options.format)};
  Option encoder = moved_encoder_option(options.fitting.data);
  encoder.help += "; without a model, the encoder as in `fit`";
  OptionTable questions = question_options(options.questions);
  Option& gold = *std::ranges::find(questions, "gold", &Option::name);
  gold.field = &options.questions.gold_columns;
  gold.is_repeated = true;
  gold.flag_help = gold.help + "; repeat it for several labels' columns of 0 and 1";
  return inputs + questions + outputs + fitting_options(options.fitting) +
         reading_options(options.fitting.data) +
         OptionTable{encoder, threads_option(options.threads)};
}

/// A folder stands for its numbered files.
Names sample_files(const Names& given) {
  Names files;
  for (const std::string& path : given) {
    if (!is_folder_of_tables(input_path(path))) {
      files.push_back(path);
      continue;
    }
    for (const auto& [number, file] : numbered_files(path)) files.push_back(file);
  }
  if (count_of(files) > Grouping::kMostSamples)
    throw InputError(fmt::format("there are more than {}", counted(Grouping::kMostSamples, "file")),
                     {}, "estimate them in several goes");
  return files;
}

/// The first file is a model, unless the options name the scores to fit on.
void take_model(EstimateOptions& options) {
  const DataSpec& spec = options.fitting.data;
  const Message scores = option("predictions") + ", " + option("posteriors") + ", " +
                         option("text") + " or " + option("features");
  const bool names_scores = !spec.predictions.empty() || !options.fitting.posteriors.empty() ||
                            !spec.text.empty() || !spec.features.empty();
  if (options.files.size() == 1 && (!names_scores || !options.questions.has_gold()))
    throw InputError("`estimate` needs a model, or gold labels and scores to fit on", {},
                     "write `ordq estimate MODEL.h5 FILE`, or give " + option("gold") + " or " +
                         option("gold_file") + " with " + scores);
  if (names_scores && options.questions.has_gold() && !is_model_file(options.files.front())) return;
  options.model = options.files.front();
  options.files.erase(options.files.begin());
  api::FitSettings defaults;
  const OptionTable usual = fitting_options(defaults);
  for (const Option& own : fitting_options(options.fitting)) {
    if (own.values() != find_named(usual, own.name)->values())
      throw InputError(flags_of(own).substr(flags_of(own).find('-')) +
                           " applies only where ordq fits on the gold rows",
                       {}, "remove it, or give gold labels and " + scores + " in place of a model");
  }
}

/// Checks the flags of the output, and adds the questions that they imply.
EstimateOptions completed(EstimateOptions options) {
  Questions& questions = options.questions;
  if (!questions.gold_columns.empty()) questions.gold = questions.gold_columns.front();
  if (questions.gold_columns.size() == 1) questions.gold_columns.clear();
  take_model(options);
  options.files = sample_files(options.files);
  questions.has_several_files = options.files.size() > 1;
  if (!options.plot.empty()) require_ending(options.plot, {".svg", ".pdf"});
  if (!options.report.empty()) require_ending(options.report, {".html", ".htm"});
  if (questions.draws > 0 && options.format != "text" && options.format != "csv")
    throw InputError("draws are printed as CSV", {}, "remove `--format`");
  if (questions.derives() && options.format == "lequa")
    throw InputError("LeQua's format holds only the shares of the classes", {},
                     "use `--format csv`");
  questions.intervals = questions.intervals || !options.plot.empty();
  questions.report = !options.report.empty();
  questions.items = !options.items.empty();
  return options;
}

Quantifier model_of(EstimateOptions& options, const Names& files, const Monitor& monitor,
                    Notices& notices) {
  if (!options.model.empty()) return read_model(options.model);
  for (const std::string& file : files) require_rereadable(file, "without a model, `estimate`");
  api::FitSettings settings = options.fitting;
  settings.request.threads = thread_count(options.threads);
  settings.request.monitor = monitor;
  options.fitting.data.encoder.clear();  // It is the model's own from here on.
  const auto tell = [&](const Notices& more) {
    std::ranges::copy(more, std::back_inserter(notices));
  };
  return api::fit_gold_files(files, settings, options.questions.checked(2), tell)
      .outcome.quantifier;
}

Findings estimate_files(const Quantifier& quantifier, const EstimateOptions& options,
                        const Names& files, const Monitor& monitor, Notices& notices) {
  if (options.format == "lequa") quantifier.require_one_label("write LeQua's format");
  const int threads = thread_count(options.threads);
  const Questions questions = options.questions.checked(quantifier.joint_classes());
  const NewRows rows(quantifier.preprocessor, options.fitting.data,
                     extra_columns(quantifier, questions));
  const Estimators estimators = estimators_of(quantifier, questions);
  ModelEstimation estimation(quantifier, estimators, options.files);
  rows.read(files, threads, monitor, notices,
            [&](const Rows& part, int file, const Rereading& reread) {
              estimation.add(part, file, reread);
            });
  Findings findings = estimation.findings(notices, true, threads, monitor);
  notices.insert(notices.end(), quantifier.warnings.begin(), quantifier.warnings.end());
  return findings;
}

int estimate(const EstimateOptions& given) {
#ifdef __GLIBC__
  // Loading a model frees and takes large arrays in turn. Fresh pages would be much of a short run.
  constexpr int kKeptBytes = 1 << 25;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);  // NOLINT(concurrency-mt-unsafe)
#endif
  EstimateOptions options = completed(given);
  const Questions& questions = options.questions;
  const auto files = column_of<Names>(options.files, input_path);
  if (questions.merges_files() || options.model.empty()) refuse_repeated_files(files);
  if (questions.items) require_items_output(options.items, files);
  StatusLine line;
  Notices notices;
  Quantifier quantifier;
  Findings findings;
  const auto work = [&] {
    quantifier = model_of(options, files, line.monitor(), notices);
    findings = estimate_files(quantifier, options, files, line.monitor(), notices);
  };
  with_notices(work, notices, [&] { line.clear(); });
  print(warnings_of(findings.samples));
  if (questions.draws > 0) {
    write_draws(findings, questions.draws, csv_sink(stdout));
  } else {
    write_findings(options.format, findings, notices, stdout);
  }
  if (questions.items) write_items(*findings.items, options.items);
  if (!options.plot.empty())
    save(trend_figure(findings, all_items(count_of(findings.samples)),
                      all_items(findings.quantities.classes())),
         options.plot);
  if (questions.report) {
    const Findings shown = with_mean_and_changes(findings, quantifier, questions);
    replace_file(options.report, findings_page(shown, quantifier.description(), notices).html());
  }
  return kDone;
}

}  // namespace

Command estimate_command() {
  const auto wording = [](OptionRef named) {
    if (named.key == "label") named.key = "gold";
    return as_flag(named);
  };
  return command("estimate",
                 "Estimate how new rows divide into classes, from a model or from gold labels",
                 estimate_options, estimate, wording);
}

}  // namespace ordq::cli
