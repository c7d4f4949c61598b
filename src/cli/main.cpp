#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/analyst_options.hpp"
#include "cluster/launch.hpp"
#include "core/error.hpp"
#include "core/version.hpp"

namespace ordq::cli {
namespace {

/// Binds the command line to the subcommand that it names.
class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "ordq " + version());
    app_.require_subcommand(0, 1);
    add_fit();
    add_estimate();
    add_unfold();
    add_run();
    add_table();
    add_report();
    add_export();
    add_score();
    add_on_file("check", "Check a file against its schema", check);
    add_on_file("status", "Say what is done, what is left and what failed", status);
    add("methods", "List the methods and classifiers, or describe one", [this] {
      return methods(argument_);
    })->add_option("NAME", argument_, "A method or a classifier");
  }

  int dispatch(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
      if (!command_) throw CLI::RequiredError("A command");
    } catch (const CLI::ParseError& error) {
      if (detect_launch().rank > 0) return kDone;  // Rank 0 says it once, and sets the status.
      if (error.get_exit_code() == 0) return app_.exit(error);
      const std::vector<CLI::App*> chosen = app_.get_subcommands();
      if (!chosen.empty())
        throw InputError(error.what(), {},
                         fmt::format("see `ordq {} --help`", chosen.front()->get_name()));
      const std::string word = argc > 1 ? argv[1] : "";
      throw InputError(word.empty() ? "no command is given" : "there is no command " + ticked(word),
                       {}, suggest(word, names_, "the commands are"));
    }
    return command_();
  }

 private:
  CLI::App* add(const std::string& name, const std::string& help,
                const std::function<int()>& command) {
    names_.push_back(name);
    return app_.add_subcommand(name, help)->callback([this, command] { command_ = command; });
  }

  void add_on_file(const std::string& name, const std::string& help,
                   int (*command)(const std::string&)) {
    add(name, help, [this, command] { return command(argument_); })
        ->add_option("OUT.h5", argument_, "The output of `ordq run`")
        ->required();
  }

  void add_fit() {
    bind_fit(*add("fit", "Fit a quantifier on a labelled file", [this] { return fit(fit_); }),
             fit_);
  }
  void add_estimate() {
    bind_estimate(*add("estimate", "Estimate how new files divide into a model's classes",
                       [this] { return estimate(estimate_); }),
                  estimate_);
  }
  void add_unfold() {
    bind_unfold(*add("unfold", "Unfold observed counts through a response matrix",
                     [this] { return unfold(unfold_); }),
                unfold_);
  }

  void add_run() {
    CLI::App* app = add("run", "Run or resume a job, alone or under mpirun, and print its table",
                        [this] { return run(run_); });
    app->add_option("JOB", run_.job, "The job, a TOML file")->required();
    app->add_option("-o,--output", run_.output, "The result; its journal is kept beside it")
        ->type_name("OUT.h5");
    app->add_option("--set", run_.overrides, "Override a key of the job, such as samples.test=500")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    app->add_option("--threads", run_.threads,
                    "Compute threads of each rank (default: its share of the CPUs)")
        ->check(CLI::Range(1, 4096));
    app->add_option("--time-limit", run_.time_limit,
                    "Stop with the work saved after 90, 90s, 30m, 2h or 1:30:00")
        ->type_name("TIME");
    app->add_flag("--dry-run", run_.dry_run,
                  "Print the plan and a memory estimate, and write nothing");
    app->add_flag("--overwrite", run_.overwrite,
                  "Replace the output even if it holds a different study");
  }

  void add_table() {
    CLI::App* app =
        add("table", "Print significance-tested tables", [this] { return table(table_); });
    app->add_option("OUT.h5", table_.files, "Results; each adds its columns")->required();
    app->add_option(
           "--measure", table_.measures,
           "Measures to show side by side, such as rae,ae (default: those that chose winners)")
        ->delimiter(',')
        ->allow_extra_args(false);
    app->add_option("--format", table_.format, "The form of the tables (default: text)")
        ->transform(CLI::IsMember({"text", "markdown", "latex", "csv"}, CLI::ignore_case));
    app->add_flag("--standalone", table_.standalone, "With LaTeX, print a whole document");
    app->add_option("--protocol", table_.protocols, "Only these protocols, with commas between")
        ->delimiter(',')
        ->allow_extra_args(false);
    CLI::Option* trials =
        app->add_flag("--trials", table_.trials, "Show the validation errors of every setting");
    CLI::Option* settings = app->add_flag("--settings", table_.settings,
                                          "Show each winner's setting, the best method first")
                                ->excludes(trials);
    app->add_flag("--by-classifier", table_.by_classifier,
                  "Show classifiers against methods, with the change from lr")
        ->excludes(trials, settings);
  }

  void add_report() {
    CLI::App* app = add("report", "Write one HTML page of tables and figures",
                        [this] { return report(report_); });
    app->add_option("OUT.h5", report_.files, "Results")->required();
    app->add_option("-o,--output", report_.output, "The page")->type_name("FILE.html")->required();
    app->add_option("--measure", report_.measure,
                    "The measure to show (default: each job's first)");
    app->add_option("--figures", report_.figures, "Also save each figure there, as SVG")
        ->type_name("FOLDER");
  }

  void add_export() {
    CLI::App* app = add("export", "Print the test estimates as CSV, or as a LeQua submission",
                        [this] { return export_estimates(export_); });
    app->add_option("OUT.h5", export_.file, "The output of `ordq run`")->required();
    app->add_option("--format", export_.format, "The form of the estimates (default: csv)")
        ->transform(CLI::IsMember({"csv", "lequa"}, CLI::ignore_case));
    app->add_option("--method", export_.method, "Only this row of the table");
    app->add_option("--protocol", export_.protocol, "Only the winners of this protocol");
    app->add_option("--measure", export_.measure, "Only the winners that this measure chose");
    app->add_option("--repeat", export_.repeat, "Only this repeat, counted from 0")
        ->check(CLI::Range(0, 1'000'000));
  }

  void add_score() {
    CLI::App* app = add("score", "Check a file in LeQua's format, and print its mean error",
                        [this] { return score(score_); });
    app->add_option("TRUE.csv", score_.truth, "The true prevalences")->required();
    app->add_option("ESTIMATE.csv", score_.estimates, "The submission")->required();
    app->add_option("--measure", score_.measures, "One measure, or several with commas between")
        ->required()
        ->delimiter(',')
        ->allow_extra_args(false);
    app->add_option("--sample-size", score_.sample_size,
                    "The items in a sample; rae and kld need it")
        ->check(CLI::Range(1, 2'000'000'000));
  }

  CLI::App app_{"ordq estimates how a sample divides into classes, ordinal ones first.", "ordq"};
  Names names_;
  std::function<int()> command_;
  FitOptions fit_;
  EstimateOptions estimate_;
  UnfoldOptions unfold_;
  RunOptions run_;
  TableOptions table_;
  ReportOptions report_;
  ExportOptions export_;
  ScoreOptions score_;
  std::string argument_;
};

}  // namespace
}  // namespace ordq::cli

int main(int argc, char** argv) {
  const int status =
      ordq::cli::report_errors([&] { return ordq::cli::Parser().dispatch(argc, argv); });
  // After a stop or a failure, threads may still compute with what the destructors would free.
  if (status != ordq::cli::kDone) std::_Exit(status);
  return status;
}
