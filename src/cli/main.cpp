#include "cli/main.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "cli/options.hpp"
#include "cli/reference.hpp"
#include "cluster/launch.hpp"
#include "core/error.hpp"
#include "core/version.hpp"
#include "hdf5/hdf5.hpp"

namespace ordq::cli {
namespace {

void bind_output(CLI::App& app, std::string& output) {
  app.add_option("OUT.h5", output, "The output of `ordq run`")->required();
}

void bind_file(CLI::App& app, std::string& file) {
  app.add_option("FILE.h5", file, "A result or a model")->required();
}

void bind_name(CLI::App& app, std::string& name) {
  app.add_option("NAME", name, "A method or a classifier");
}

/// Otherwise a file would get the number of a closed stream, and with it that stream's messages.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // Writing to it still fails.
  }
}

/// Binds the command line to the subcommand that it names.
class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "ordq " + version());
    app_.require_subcommand(0, 1);
    add("fit", "Fit a quantifier on a labelled file", bind_fit, fit, as_flag);
    add("estimate", "Estimate how new files divide into a model's classes", bind_estimate, estimate,
        as_flag);
    add("unfold", "Unfold a spectrum, from events or from a response matrix", bind_unfold, unfold,
        as_flag);
    add("run", "Run or resume a job, alone or under mpirun, and print its table", bind_run, run);
    add("table", "Print significance-tested tables", bind_table, table);
    add("report", "Write one HTML page of tables and figures", bind_report, report);
    add("export", "Print the test estimates as CSV, or as a LeQua submission", bind_export,
        export_estimates);
    add("score", "Check a file in LeQua's format, and print its mean error", bind_score, score);
    add("check", "Check a file against its schema", bind_file, check);
    add("status", "Say what is done, what is left and what failed", bind_output, status);
    add("methods", "List the methods and classifiers, or describe one", bind_name, methods);
    add_text_tool("fine-tune",
                  "Fine-tune a pretrained model, and write its embeddings for a study");
    add_text_tool("prepare-amazon", "Draw the pools of Amazon-OQ-BK from raw reviews");
    add_reference();
  }

  int dispatch(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
      if (!command_) throw CLI::RequiredError("A command");
    } catch (const InputError&) {
      if (detect_launch().rank > 0) return kDone;
      throw;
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
  /// It serves `scripts/docs`, so the help does not list it.
  void add_reference() {
    CLI::App* app = app_.add_subcommand("reference", "Write the manual's generated pages");
    app->group("")->add_option("FOLDER", folder_, "Where to write them")->required();
    app->callback([this] { command_ = [this] { return write_reference(app_, folder_); }; });
  }

  /// `wording` is how the command's messages name an option.
  template <class Options>
  void add(const std::string& name, const std::string& help, void (*bind)(CLI::App&, Options&),
           int (*command)(const Options&), const Wording& wording = as_job_key) {
    names_.push_back(name);
    const auto options = std::make_shared<Options>();
    CLI::App* app = app_.add_subcommand(name, help);
    bind(*app, *options);
    app->callback([this, command, options, wording] {
      command_ = [=] { return report_errors([&] { return command(*options); }, wording); };
    });
  }

  /// Python reads all its arguments, `--help` too.
  void add_text_tool(const std::string& name, const std::string& help) {
    names_.push_back(name);
    CLI::App* app = app_.add_subcommand(name, help)->prefix_command();
    app->set_help_flag();
    app->callback([this, app, name] {
      command_ = [name, arguments = app->remaining()] { return run_text_tool(name, arguments); };
    });
  }

  CLI::App app_{"ordq estimates how a sample divides into classes, ordinal ones first.", "ordq"};
  Names names_;
  std::string folder_;
  std::function<int()> command_;
};

}  // namespace
}  // namespace ordq::cli

int ordq::cli::main(int argc, const char* const* argv) {
  ordq::cli::occupy_closed_streams();
  ordq::hdf5::skip_exit_handler();
  const int status =
      ordq::cli::report_errors([&] { return ordq::cli::Parser().dispatch(argc, argv); });
  // After a stop or a failure, threads may still compute with what the destructors would free.
  if (status != ordq::cli::kDone) std::_Exit(status);
  return status;
}
