// `ordq fit --from`: a study's winner as a model.

#include <fmt/format.h>

#include <filesystem>

#include "cli/flags.hpp"
#include "cli/status_line.hpp"
#include "store/model_file.hpp"
#include "workflow/fit/fit.hpp"
#include "workflow/fit/text_features.hpp"
#include "workflow/study.hpp"

namespace ordq::cli {
namespace {

Recipe winning_recipe(const Result& result, const FitOptions& options) {
  if (options.method.empty() && result.methods().size() > 1)
    throw InputError("a model is the winner of one method", {},
                     "add `--method` with " + listed(result.methods(), "or"));
  const Contest contest{
      .selection =
          chosen_from(result.selection_measures(), options.measure, "winners by", result.path())
              .value_or(0),
      .protocol =
          chosen_from(result.protocols(), options.protocol, "protocol", result.path()).value_or(0),
      .method = chosen_from(result.methods(), options.method, "method", result.path()).value_or(0)};
  const int trial = result.required_winner(contest);
  const Record& record = result.record();
  const std::string& method = record.texts("methods/algorithm")[contest.method];
  if (method == imported_method().name ||
      (method + record.texts("trials/classifier")[trial]).find(':') != std::string::npos)
    throw InputError("the winner is a plug-in or was imported, and a model file holds no code",
                     {.file = result.path()},
                     "choose a row whose method and classifier are ordq's own");
  return parse_recipe(method, record.texts("trials/parameters")[trial],
                      record.texts("trials/classifier")[trial],
                      record.texts("trials/classifier_parameters")[trial]);
}

}  // namespace

int fit_winner(const FitOptions& options) {
  const Result result = chosen_result(options.from, options.dataset, "a model");
  const Recipe recipe = winning_recipe(result, options);
  Job job = result.job();
  job.places = {};
  job.places.set("", {.file = options.from});
  std::shared_ptr<const Dataset> data;
  Notices notices;
  if (!options.file.empty()) job.data.path = std::filesystem::absolute(input_path(options.file));
  try {
    data = std::make_shared<Dataset>(load_dataset(job.data, job.seed_key(), job.places, notices));
  } catch (const InputError& error) {
    throw InputError(error.problems().front().cause, error.problems().front().place,
                     "the study's data are looked up beside its result and in ORDQ_DATA; or name "
                     "them: `ordq fit FILE --from ...`");
  }
  if (data->info.hash.hex() != result.record().text("study/data_hash"))
    throw InputError("the data are not those that the study ran on", {.file = data->plan.file()},
                     "give its file, or fit the new one without `--from`");

  const Items rows = final_training_rows(job, pools_of(job, data->info, 0));
  StatusLine line;
  data = with_embeddings(data, job.data, thread_count(options.threads), line.monitor());
  LocalEngine engine(thread_count(options.threads), line.monitor());
  const Quantifier quantifier =
      fit_recipe(engine, recipe, data, job.data, rows, training_pool(job, data->info, 0, rows));
  line.clear();
  write_model(options.output, quantifier);
  print(quantifier.warnings, as_flag);
  fmt::print("Rows:     {}, the training {} of {}\nMethod:   {}\n", fmt::group_digits(rows.size()),
             job.refit ? "and validation pools" : "pool", one_line(result.name()), recipe.text());
  return kDone;
}

}  // namespace ordq::cli
