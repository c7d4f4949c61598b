#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "apply/selection.hpp"
#include "classify/kinds/list.hpp"
#include "cli/flags.hpp"
#include "experiment/study_checks.hpp"
#include "store/model_file.hpp"

namespace ordq::cli {
namespace {

constexpr int kMostRowsToChooseOn = 30'000;

bool has_given_scores(const FitOptions& options) {
  return !options.posteriors.empty() || !options.predictions.empty();
}

bool needs_choice(const Recipe& asked) {
  return asked.method == nullptr || asked.method->own_grid != nullptr;
}

/// What the flags fix of the recipe: its method may be null, and its classifier's kind too.
/// `given` receives the method's parameters that they name.
Recipe asked_recipe(const FitOptions& options, Params& given) {
  Recipe recipe;
  Names pairs = options.params;
  Names known;
  const auto take = [&](const ParamTable& table) {
    std::ranges::copy(names_of(table), std::back_inserter(known));
    return take_params(table, pairs);
  };
  bool own_classifier = false;
  if (!options.method.empty()) {
    recipe.method = &method_named(options.method);
    given = take(recipe.method->params);
    recipe.params = with_defaults(recipe.method->params, given);
    try {
      own_classifier = recipe.method->model(recipe.params).own_classifier.has_value();
    } catch (const std::invalid_argument& conflict) {
      throw InputError(conflict.what(), {}, "change or remove one of these keys");
    }
  }
  if (own_classifier && !options.classifier.empty())
    throw InputError(fmt::format("method `{}` uses no classifier here", recipe.method->name), {},
                     "remove `--classifier`");
  if (own_classifier) {
    recipe.classifier = *recipe.method->model(recipe.params).own_classifier;
  } else if (has_given_scores(options)) {
    recipe.classifier = kinds::given_scores(options.predictions.empty());
  } else if (!needs_choice(recipe) || !options.classifier.empty()) {
    const ClassifierKind& kind =
        classifier_named(options.classifier.empty() ? "lr" : options.classifier);
    recipe.classifier = {.kind = &kind, .params = with_defaults(kind.params, take(kind.params))};
  }
  for (const std::string& pair : recipe.classifier.kind == nullptr ? pairs : Names{}) {
    const std::string key = pair.substr(0, pair.find('='));
    if (std::ranges::any_of(all_classifiers(), [&](const ClassifierKind& kind) {
          return find_named(kind.params, key) != nullptr;
        }))
      throw InputError(fmt::format("`{}` is a parameter of a classifier", key), {},
                       "name it with `--classifier`");
  }
  refuse_other_params(pairs, known);
  return recipe;
}

void require_suitable(const Recipe& recipe, const Outline& outline, bool given) {
  const ClassifierKind* kind = recipe.classifier.kind;
  const Method* method = recipe.method;
  std::string ordinal_part =
      method != nullptr ? method->ordinal_part(recipe.params, method->name) : "";
  if (kind != nullptr && kind->ordinal) ordinal_part = "classifier " + ticked(kind->name);
  if (!outline.ordered && !ordinal_part.empty()) {
    throw InputError(ordinal_part + " needs ordered classes, and these have no order", {},
                     "list them in order with `--classes`; they are " + listed(outline.classes));
  }
  if (method != nullptr && count_of(outline.classes) > method->most_classes)
    throw InputError(too_many_classes(*method, count_of(outline.classes)), {},
                     "choose another, such as `sld`");
  if (kind == nullptr) return;
  if (!given && outline.sparse_entries > 0 &&
      (kind->takes_sparse == nullptr || !kind->takes_sparse(recipe.classifier.params))) {
    throw InputError(fmt::format("{} cannot take sparse features, such as those of text",
                                 method != nullptr ? recipe.text() : kind->name),
                     {}, "use a linear classifier, such as `lr`");
  }
  if (method == nullptr) return;
  const ModelRecipe model = method->model(recipe.params);
  if (given && (model.combination != nullptr || model.committee.members > 0))
    throw InputError(fmt::format("method `{}` fits classifiers of its own", method->name), {},
                     "choose another, such as `acc`");
  if (method->needs_posteriors(recipe.params) && !model.own_classifier &&
      !kinds::has_posteriors(recipe.classifier))
    throw InputError(
        fmt::format("method `{}` needs probabilities, and there are only labels", method->name), {},
        "choose `cc`, `acc`, `o-acc`, `ibu` or `run`");
}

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
      !Eigen::Map<const Vector>(options.cuts.data(), count_of(options.cuts)).allFinite())
    throw InputError("the cuts do not ascend", {}, "give `--cuts` rising numbers");
  if (std::max(options.cuts.size() + 1, options.classes.size()) > kMostClasses)
    throw InputError(fmt::format("there are more than {} classes", kMostClasses), {}, "merge some");
  if (!std::ranges::all_of(options.classes, is_text))
    throw InputError("a class's name is not UTF-8 text", {}, "correct `--classes`");
  return spec;
}

void require_classes_not_measurements(const Dataset& data, const DataSpec& spec) {
  const int classes = count_of(data.outline.classes);
  if (!spec.classes.cuts.empty() || !spec.classes.classes.empty() ||
      classes <= std::max(30, data.rows.count() / 5))
    return;
  throw InputError(
      fmt::format("column {} has {} in {}", ticked(spec.label), counted(classes, "distinct value"),
                  counted(data.rows.count(), "row")),
      {.file = spec.path}, "make classes of numbers with `--cuts`, or check `--label`");
}

Intake learn_intake(const Dataset& data, DataSpec spec, const FitOptions& options,
                    Notices& notices) {
  if (!options.posteriors.empty())
    return intake_of(data, spec, GivenScores::of_posteriors(data, notices));
  if (!options.predictions.empty())
    return intake_of(data, spec, GivenScores{.labels = data.outline.classes, .cuts = options.cuts});
  const Items all = all_items(data.rows.count());
  spec.terms.min_df =
      std::clamp(data.rows.count() / 100, 1, spec.terms.min_df);  // Few texts share few words.
  require_terms(data, all, {.data = spec});
  return intake_of(data, spec, Encoder(data, all, spec));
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

Candidates candidates_for(const Recipe& asked, const Params& given, const Outline& outline,
                          const Features& features) {
  const DataTraits data{.ordered = outline.ordered,
                        .sparse = features.sparse().width > 0,
                        .classes = count_of(outline.classes)};
  const auto classifier =
      asked.classifier.kind != nullptr ? std::optional(asked.classifier) : std::nullopt;
  return asked.method != nullptr ? own_candidates(*asked.method, given, classifier, data)
                                 : usual_candidates(classifier, data);
}

/// A large file chooses on a random part, in which no class is lost.
Selection choose(const Candidates& candidates, const Intake& intake, const Dataset& data,
                 const TrainingPool& pool, const Features& features, int threads) {
  if (data.rows.count() <= kMostRowsToChooseOn)
    return select_recipe(candidates, data.outline.ordered, pool, features, threads);
  const Items part =
      pool.parts({.holdout = 1.0 * kMostRowsToChooseOn / data.rows.count()}).front().scored;
  return select_recipe(candidates, data.outline.ordered,
                       TrainingPool(pool.strata().subset(part), pool.seed()),
                       Features(intake.encode(data.rows, part)), threads);
}

int fit_file(const FitOptions& options) {
  if (options.file.empty() || options.label.empty())
    throw InputError("`fit` needs a labelled file and the name of its label", {},
                     "write `ordq fit FILE --label COLUMN -o MODEL.h5`");
  Params given;
  Recipe recipe = asked_recipe(options, given);
  const DataSpec spec = data_spec(options);
  const Key seed = Key().with(options.seed);
  Notices notices;
  Places places;
  places.set("", {.file = spec.path});
  const Dataset data = load_dataset(spec, seed, places, notices);
  require_classes_not_measurements(data, spec);
  require_suitable(recipe, data.outline, has_given_scores(options));
  const Intake intake = learn_intake(data, spec, options, notices);
  const Features features(intake.encode(data.rows, all_items(data.rows.count())));
  if (!data.outline.ordered && !options.unordered && data.outline.classes.size() > 2)
    notices.emplace_back(
        "note: the classes are taken to have no order; if they have one, list them with "
        "`--classes`");
  print(notices);

  const int threads = thread_count(options.threads);
  const TrainingPool pool(strata_of(data.outline), seed, data.outline.held_out);
  std::string summary = data_summary(data, options);
  if (!needs_choice(recipe)) {
    summary += fmt::format("Method:   {}\n", recipe.text());
  } else {
    const Selection best = choose(candidates_for(recipe, given, data.outline, features), intake,
                                  data, pool, features, threads);
    recipe = best.recipe;
    summary += fmt::format(
        "Method:   {}, the best of {}\nExpect:   an {} of about {:.4f}, where plain counting has "
        "{:.4f}\n"
        "          (on samples of {} held-out rows, with shares of every kind)\n",
        recipe.text(), counted(best.candidates, "setting"), best.measure.label, best.error,
        best.counting_error, best.sample_size);
  }
  const Quantifier quantifier = fit_quantifier(intake, recipe, pool, features, threads);
  write_model(options.output, quantifier);
  print(quantifier.warnings);
  fmt::print("{}", summary);
  return kDone;
}

}  // namespace

int fit(const FitOptions& options) {
  require_model_output(options.output);
  return options.from.empty() ? with_flags_for_keys([&] { return fit_file(options); })
                              : fit_winner(options);
}

}  // namespace ordq::cli
