// The options of the commands that run a job or read its result.

#include "cli/options.hpp"

namespace ordq::cli {

void bind_run(CLI::App& app, RunOptions& options) {
  app.add_option("JOB", options.job, "The job, a TOML file")->required();
  app.add_option("-o,--output", options.output, "The result; its journal is kept beside it")
      ->type_name("OUT.h5");
  app.add_option("--set", options.overrides,
                 "Override a key of the job, such as samples.test=500. methods.sld={} adds a row, "
                 "and methods.sld=false removes one.")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--threads", options.threads,
                 "Compute threads of each rank (default: its share of the CPUs that it may use, "
                 "within the CPU quota of its cgroup)")
      ->check(CLI::Range(1, 4096));
  app.add_option(
         "--time-limit", options.time_limit,
         "Stop with the work saved after 90 or 90s, 30m, 2h, 1d, MM:SS, HH:MM:SS or D-HH:MM:SS")
      ->type_name("TIME");
  app.add_flag(
      "--dry-run", options.dry_run,
      "Check the job and the data, print the plan and a memory estimate, and write nothing");
  app.add_flag("--overwrite", options.overwrite,
               "Replace the output even if it holds a different study, or is no result at all");
  CLI::Option* mpi = app.add_flag_callback(
      "--mpi", [&] { options.mpi = MpiUse::kAlways; },
      "Start MPI, even if no launcher is detected");
  app.add_flag_callback(
         "--no-mpi", [&] { options.mpi = MpiUse::kNever; },
         "Run alone, even if a launcher is detected")
      ->excludes(mpi);
}

void bind_table(CLI::App& app, TableOptions& options) {
  app.add_option("OUT.h5", options.files, "Result files of `ordq run`; each adds its columns")
      ->required();
  add_list(app, "--measure", options.measures,
           "Measures to show side by side, such as rae,ae (default: those that chose winners)");
  app.add_option("--format", options.format, "The form of the tables (default: text)")
      ->transform(CLI::IsMember({"text", "markdown", "latex", "csv"}, CLI::ignore_case));
  app.add_flag("--standalone", options.standalone, "With LaTeX, print a whole document");
  add_list(app, "--protocol", options.protocols, "Only these protocols, with commas between");
  CLI::Option* trials =
      app.add_flag("--trials", options.trials, "Show the validation errors of every setting");
  CLI::Option* settings = app.add_flag("--settings", options.settings,
                                       "Show each winner's setting, the best method first")
                              ->excludes(trials);
  CLI::Option* by_classifier =
      app.add_flag("--by-classifier", options.by_classifier,
                   "Show classifiers against methods, with the change from lr")
          ->excludes(trials, settings);
  app.add_flag("--by-dataset", options.by_dataset,
               "Show a row for each data set, and a column for each method")
      ->excludes(trials, settings, by_classifier);
  app.add_option("--digits", options.digits,
                 "Decimal places of the means (default: 4, or more for tiny ones)")
      ->check(CLI::Range(1, 15));
  app.add_flag("--deviation,!--no-deviation", options.deviation,
               "Show or hide all that follows a mean, such as the ±");
  app.add_option("--label", options.label,
                 "With LaTeX, the key of `\\label`; further tables add -2 and so on")
      ->type_name("KEY");
  app.add_option("--rename", options.renamings,
                 "Print a method or a data set under another name; it can be repeated")
      ->type_name("OLD=NEW")
      ->allow_extra_args(false);
}

void bind_report(CLI::App& app, ReportOptions& options) {
  app.add_option("OUT.h5", options.files, "Result files of `ordq run`")->required();
  app.add_option("-o,--output", options.output, "The page to write")
      ->type_name("FILE.html")
      ->required();
  app.add_option("--measure", options.measure,
                 "The measure of the tables and figures (default: each job's first)");
  app.add_option("--figures", options.figures,
                 "Also save each figure in this folder, as SVG and as PDF")
      ->type_name("FOLDER");
}

void bind_export(CLI::App& app, ExportOptions& options) {
  app.add_option("OUT.h5", options.file, "The output of `ordq run`")->required();
  CLI::Option* format =
      app.add_option("--format", options.format, "The form of the estimates (default: csv)")
          ->transform(CLI::IsMember({"csv", "lequa"}, CLI::ignore_case));
  CLI::Option* split =
      app.add_flag("--split", options.split, "Print the pool of each row of the data instead")
          ->excludes(format);
  app.add_flag(
         "--samples{test}", options.samples,
         "Print the rows of each test sample instead, or with =validation those of the others")
      ->check(CLI::IsMember({"test", "validation"}))
      ->excludes(format, split);
  app.add_option("--dataset", options.dataset, "Only this data set");
  app.add_option("--method", options.method, "Only this row of the table");
  app.add_option("--protocol", options.protocol, "Only the winners of this protocol");
  app.add_option("--measure", options.measure, "Only the winners that this measure chose");
  app.add_option("--repeat", options.repeat, "Only this repeat, counted from 0")
      ->check(CLI::Range(0, 1'000'000));
}

void bind_score(CLI::App& app, ScoreOptions& options) {
  app.add_option("TRUE.csv", options.truth, "The true prevalences")->required();
  app.add_option("ESTIMATE.csv", options.estimates,
                 "The estimated prevalences, such as a submission to LeQua")
      ->required();
  add_list(app, "--measure", options.measures, "One measure, or several with commas between")
      ->required();
  app.add_option(
         "--sample-size", options.sample_size,
         "The number of items in a sample, which rae, nrae, kld and nkld need for smoothing")
      ->check(CLI::Range(1, 2'000'000'000));
}

}  // namespace ordq::cli
