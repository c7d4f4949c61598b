// The options of the commands that need no job.

#include "cli/options.hpp"

#include "data/formats/reader.hpp"
#include "report/shares.hpp"

namespace ordq::cli {
namespace {

CLI::Option* add_params(CLI::App& app, Names& params, const char* help) {
  return app.add_option("--param", params, help)->type_name("KEY=VALUE")->allow_extra_args(false);
}

void add_output_format(CLI::App& app, std::string& format) {
  app.add_option("--format", format, "The form of the output (default: text)")
      ->transform(CLI::IsMember(share_formats(), CLI::ignore_case));
}

CLI::Option* add_input_format(CLI::App& app, std::string& format) {
  return app
      .add_option("--input-format", format, "The format of the input (default: by its extension)")
      ->transform(CLI::IsMember(names_of(all_formats()), CLI::ignore_case));
}

void add_marks_and_threads(CLI::App& app, Marks& marks, int& threads) {
  app.add_option("--separator", marks.separator, "The mark between fields (default: found out)")
      ->check(CLI::IsMember({",", ";", "|", ":", " ", "tab", "\t"}).description(""));
  app.add_option("--decimal", marks.decimal, "A point or a comma (default: found out)")
      ->check(CLI::IsMember({".", ","}).description(""));
  app.add_option("--threads", threads, "Compute threads (default: all CPUs)")
      ->check(CLI::Range(1, 4096).description(""));
}

}  // namespace

void bind_fit(CLI::App& app, FitOptions& options) {
  app.add_option("FILE", options.file, "The labelled rows; - is standard input");
  app.add_option("-o,--output", options.output, "The model to write")
      ->type_name("MODEL.h5")
      ->required();
  CLI::Option* label =
      app.add_option("--label", options.label, "The column that gives the classes");
  CLI::Option* classes = add_list(app, "--classes", options.classes, "The labels, in their order");
  CLI::Option* cuts = add_list(app, "--cuts", options.cuts, "Borders that make classes of a number")
                          ->excludes(classes);
  CLI::Option* unordered =
      app.add_flag("--unordered", options.unordered, "Numbers or listed classes have no order");
  CLI::Option* text = app.add_option(
      "--text", options.text, "A column of text; the only feature, unless --features lists more");
  CLI::Option* features =
      add_list(app, "--features", options.features, "The columns to use (default: all others)");
  CLI::Option* drop =
      add_list(app, "--drop", options.drop, "The columns to leave out")->excludes(features);
  CLI::Option* categorical =
      add_list(app, "--categorical", options.categorical, "Columns whose numbers are categories");
  CLI::Option* group = app.add_option("--group", options.group,
                                      "A column of real samples, such as topics or days; each "
                                      "stays in one fold, and they calibrate the intervals");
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
                                     "Columns of another model's held-out probabilities")
                                ->excludes(text, features, drop, categorical, classifier);
  CLI::Option* predictions =
      app.add_option("--predictions", options.predictions,
                     "A column of another model's held-out labels")
          ->excludes(text, features, drop, categorical, classifier, posteriors);
  CLI::Option* no_header =
      app.add_flag("--no-header", options.no_header, "Columns go by their number from 1");
  CLI::Option* raw = app.add_flag("--no-standardize", options.no_standardize,
                                  "Leave numeric features as they are");
  CLI::Option* format = add_input_format(app, options.input_format);
  CLI::Option* table =
      app.add_option("--table", options.table, "The group or the matrix within an HDF5 file");
  CLI::Option* seed =
      app.add_option("--seed", options.seed, "The source of all random numbers (default: 1)");
  add_marks_and_threads(app, options.marks, options.threads);
  CLI::Option* from =
      app.add_option("--from", options.from,
                     "Take the winner of --method in this study, with its data and split")
          ->type_name("OUT.h5");
  for (CLI::Option* other :
       {label, classes, cuts, unordered, text, features, drop, categorical, group, classifier,
        shift, params, posteriors, predictions, no_header, raw, format, table, seed})
    from->excludes(other);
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
  app.add_option("--by", options.by, "A sample for each value of this column, across all files");
  app.add_flag("--interval", options.interval, "Add 95% intervals, by bootstrap");
  app.add_option("--plot", options.plot, "Draw the shares along the samples; it implies --interval")
      ->type_name("FILE.svg");
  add_output_format(app, options.format);
  add_input_format(app, options.input_format);
  add_marks_and_threads(app, options.marks, options.threads);
}

void bind_unfold(CLI::App& app, UnfoldOptions& options) {
  app.add_option("--response", options.response,
                 "Counts: a row per observed cell, a column per class")
      ->type_name("R.csv")
      ->required();
  app.add_option("--observed", options.observed, "A row of counts per sample")
      ->type_name("Q.csv")
      ->required();
  app.add_option("--method", options.method, "ibu, run, o-acc or acc (default: ibu)");
  add_params(app, options.params, "A parameter of the method");
  app.add_option("--efficiencies", options.efficiencies, "Each class's chance to be observed")
      ->type_name("LIST|FILE");
  app.add_option("--background", options.background, "The counts to subtract from each cell")
      ->type_name("LIST|FILE");
  app.add_option("--prior", options.prior, "The shares from which ibu starts")
      ->type_name("LIST|FILE");
  app.add_flag("--interval,!--no-interval", options.interval,
               "95% intervals, for the noise of the observed counts (default: on)");
  add_output_format(app, options.format);
  add_marks_and_threads(app, options.marks, options.threads);
}

}  // namespace ordq::cli
