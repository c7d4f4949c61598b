// The options of `fit` and `estimate`.

#include "cli/options.hpp"

#include "cli/option_flags.hpp"
#include "infer/question_options.hpp"

namespace ordq::cli {

void bind_fit(CLI::App& app, FitOptions& options) {
  app.add_option("FILE", options.file, "The labelled rows; - is standard input");
  app.add_option("-o,--output", options.output, "The model to write")
      ->type_name("MODEL.h5")
      ->required();
  const Flags data = add_flags(app, data_options(options.data));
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
  add_flags(app, question_options(options.questions));
  app.add_option("--report", options.report,
                 "Write a page with the trend, the changes and the warnings")
      ->type_name("FILE.html");
  app.add_option("--plot", options.plot, "Draw the shares along the samples; it implies --interval")
      ->type_name("FILE.svg");
  add_output_format(app, options.format);
  add_flags(app, reading_options(options.reading));
  app.add_option("--encoder", options.reading.encoder,
                 "The folder of the model's pretrained encoder, if it has moved")
      ->type_name("FOLDER");
  add_threads(app, options.threads);
}

}  // namespace ordq::cli
