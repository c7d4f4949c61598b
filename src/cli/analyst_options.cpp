// The options of `fit` and `estimate`.

#include "cli/options.hpp"

#include "cli/data_flags.hpp"
#include "table/dates.hpp"

namespace ordq::cli {
namespace {

void add_questions(CLI::App& app, Questions& questions) {
  app.add_option(
         "--by", questions.by,
         "A sample for each value of this column, across all files. It can be repeated, and "
         "COL:day, :week, :month, :quarter or :year groups dates.")
      ->type_name("COL")
      ->allow_extra_args(false);
  app.add_option("--date-order", questions.date_order,
                 "For dates such as 01/02/2024 (default: found out)")
      ->transform(CLI::IsMember(date_orders(), CLI::ignore_case));
  app.add_option("--weight", questions.weight, "A column of survey weights")->type_name("COL");
  app.add_option("--gold", questions.gold, "A column with the true labels of some random rows")
      ->type_name("COL");
  app.add_option("--pooling", questions.pooling, "Let the samples inform each other")
      ->transform(CLI::IsMember(pooling_kinds(), CLI::ignore_case));
  app.add_flag("--mean", questions.mean, "Add the mean of the ordered classes");
  app.add_option("--combine", questions.combine, "Add the sum of these classes; it can be repeated")
      ->type_name("NAME=A,B")
      ->allow_extra_args(false);
  app.add_option("--against", questions.against,
                 "Give differences from this sample, or from the previous one")
      ->type_name("SAMPLE|previous");
  app.add_flag("--interval", questions.intervals,
               "Add intervals to a method without its own, by bootstrap");
  app.add_option("--level", questions.level, "The level of the intervals (default: 0.95)");
  app.add_option("--draws", questions.draws,
                 "Print this many joint draws as CSV, in place of the estimates")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
}

}  // namespace

void bind_fit(CLI::App& app, FitOptions& options) {
  app.add_option("FILE", options.file, "The labelled rows; - is standard input");
  app.add_option("-o,--output", options.output, "The model to write")
      ->type_name("MODEL.h5")
      ->required();
  const DataFlags data = add_data_flags(app, options.data);
  app.add_option("--method", options.method,
                 "Fit this method (default: bayes, on the best of a few classifiers)");
  CLI::Option* shift =
      app.add_option("--shift", options.shift,
                     "How new samples differ: auto, in the shares and the look of the classes; "
                     "prior, in the shares only; or none (default: auto, but prior with --method)")
          ->type_name("auto|prior|none");
  CLI::Option* classifier =
      app.add_option("--classifier", options.classifier, "Use just this classifier");
  CLI::Option* params =
      add_params(app, options.params, "A parameter of the method or the classifier");
  CLI::Option* posteriors = add_list(app, "--posteriors", options.posteriors,
                                     "Columns of another model's held-out probabilities");
  CLI::Option* predictions =
      app.add_option("--predictions", options.data.predictions,
                     "Columns of other models' held-out labels, in any words")
          ->type_name("A,B,..")
          ->allow_extra_args(false)
          ->excludes(posteriors);
  CLI::Option* weight =
      app.add_option("--weight", options.data.weight, "A column of survey weights");
  for (CLI::Option* given : {posteriors, predictions})
    given->excludes(data.at("text"), data.at("features"), data.at("drop"), data.at("categorical"),
                    classifier);
  CLI::Option* seed =
      app.add_option("--seed", options.seed, "The source of all random numbers (default: 1)");
  add_threads(app, options.threads);
  CLI::Option* from =
      app.add_option("--from", options.from,
                     "Take the winner of --method in this study, with its data and split")
          ->type_name("OUT.h5")
          ->excludes(classifier, shift, params, posteriors, predictions, weight, seed);
  for (const auto& [key, flag] : data) {
    if (key != "separator" && key != "decimal") from->excludes(flag);
  }
  app.add_option("--dataset", options.dataset, "The winner on this data set, if there are several")
      ->needs(from);
  app.add_option("--protocol", options.protocol,
                 "The winner under this protocol (default: the first)")
      ->needs(from);
  app.add_option("--measure", options.measure, "The winner by this measure (default: the first)")
      ->needs(from);
}

void bind_estimate(CLI::App& app, EstimateOptions& options) {
  app.add_option("MODEL.h5", options.model, "The output of `ordq fit`")->required();
  app.add_option("FILE", options.files,
                 "A sample each; - is standard input, and a folder its numbered files")
      ->required();
  add_questions(app, options.questions);
  app.add_option("--report", options.report,
                 "Write a page with the trend, the changes and the warnings")
      ->type_name("FILE.html");
  app.add_option("--plot", options.plot, "Draw the shares along the samples; it implies --interval")
      ->type_name("FILE.svg");
  add_output_format(app, options.format);
  add_data_flags(app, options.reading,
                 {"format", "table", "sheet", "encoding", "separator", "decimal"});
  app.add_option("--encoder", options.reading.encoder,
                 "The folder of the model's pretrained encoder, if it has moved")
      ->type_name("FOLDER");
  add_threads(app, options.threads);
}

}  // namespace ordq::cli
