#include "infer/recipe.hpp"

#include <fmt/format.h>

#include "classify/kinds/stand_ins.hpp"
#include "quantify/spectrum/smooth_constants.hpp"
#include "table/cell_text.hpp"

namespace ordq {
namespace {

Value value_of(std::string_view text) {
  if (const std::optional<double> number = parse_number(text)) return *number;
  const std::string word = casefold(text);
  return word == "true" || word == "false" ? Value(word == "true") : Value(word);
}

std::string with_setting(const std::string& name, const ParamTable& table, const Params& params) {
  const std::string setting = identity(table, params);
  return setting.empty() ? name : fmt::format("{} ({})", name, setting);
}

Params parse_params(const ParamTable& table, const std::string& text) {
  Names pairs = words_of(text);
  std::erase_if(pairs, [](const std::string& pair) {
    return position_in(kRetiredParams, pair.substr(0, pair.find('='))).has_value();
  });
  const Params given = take_params(table, pairs);
  refuse_other_params(pairs, names_of(table));
  return with_defaults(table, given);
}

template <class Constants>
struct Constant {
  const char* name;
  double Constants::* field;
  Range range{};
};

template <class Constants>
Constants constants_with(Names pairs, const std::vector<Constant<Constants>>& all) {
  Constants constants;
  for (const auto& [name, field, range] : all) {
    if (const Params given = take_params({real_param(name, 0, range)}, pairs); given.has(name))
      constants.*field = given.real(name);
  }
  refuse_other_params(pairs, names_of(all));
  return constants;
}

}  // namespace

ModelSpec Recipe::model() const {
  ModelSpec spec = method->model(params).with(classifier);
  if (!spec.validation) spec.validation = Validation{.folds = 10};
  spec.measures_drift = true;
  if (spec.classifier.is_given()) spec.validation = Validation{};
  return spec;
}

std::string Recipe::text() const {
  std::string own =
      with_setting(method->name, method->params, method->effective(params, classifier));
  if (method->model(params).own_classifier) return own;
  if (classifier.is_given()) return fmt::format("{} on the given {}", own, classifier.kind->name);
  return fmt::format(
      "{} on {}", own,
      with_setting(classifier.kind->name, classifier.kind->params, classifier.params));
}

const Method& method_named(std::string_view name) {
  if (const Method* method = find_method(name)) return *method;
  throw InputError("there is no method " + ticked(name), {},
                   suggest(name, names_of(all_methods()), "the methods are"));
}

const ClassifierKind& classifier_named(std::string_view name) {
  if (const ClassifierKind* kind = find_named(all_classifiers(), casefold(name))) return *kind;
  throw InputError("there is no classifier " + ticked(name), {},
                   suggest(name, names_of(all_classifiers()), "the classifiers are"));
}

Params take_params(const ParamTable& table, Names& pairs) {
  Params given;
  std::erase_if(pairs, [&](const std::string& pair) {
    const std::size_t sign = pair.find('=');
    const Param* param = find_named(table, trim(std::string_view(pair).substr(0, sign)));
    if (param == nullptr || sign == std::string::npos) return false;
    const std::string_view text = trim(std::string_view(pair).substr(sign + 1));
    const std::optional<Value> value = param->accept(value_of(text));
    if (!value)
      throw InputError(fmt::format("`{}` cannot be {}", param->name, ticked(text)), {},
                       "give " + param->requirement());
    given.set(param->name, *value);
    return true;
  });
  const Params filled = with_defaults(table, given);
  for (const Param& param : table) {
    if (!given.has(param.name) || filled.has(param.name)) continue;
    throw InputError(fmt::format("`{}` has no effect here", param.name), {},
                     "remove it, or add " + option("param", {param.only_with->first + '=' +
                                                             to_text(param.only_with->second)}));
  }
  return given;
}

void refuse_other_params(const Names& pairs, const Names& known) {
  if (pairs.empty()) return;
  const std::string& pair = pairs.front();
  const std::size_t sign = pair.find('=');
  if (sign == std::string::npos)
    throw InputError(fmt::format("{} is not KEY=VALUE", ticked(pair)), {},
                     "write, for example, " + option("param", {"C=10"}));
  if (position_in(kRetiredParams, pair.substr(0, sign)))
    throw InputError({retired_param(pair.substr(0, sign))});
  throw InputError("there is no parameter " + ticked(pair.substr(0, sign)), {},
                   known.empty() ? "name a " + option("method") + " or a " + option("classifier") +
                                       " that has it"
                                 : Message(suggest(pair.substr(0, sign), known, "here there are")));
}

ShiftConstants shift_constants(Names pairs) {
  return constants_with<ShiftConstants>(
      std::move(pairs),
      {{"log_variance", &ShiftConstants::log_variance},
       {"displacement_power", &ShiftConstants::displacement_power},
       {"class_power", &ShiftConstants::class_power},
       {"prior_shift_threshold", &ShiftConstants::prior_shift_threshold},
       {"prior_shift_slope", &ShiftConstants::prior_shift_slope, kPositive},
       {"ordinal_share", &ShiftConstants::ordinal_share, {.low = 0, .high = 0.95}},
       {"log_scale_mean", &ShiftConstants::log_scale_mean},
       {"log_scale_sd_of_tasks", &ShiftConstants::log_scale_sd_of_tasks, kPositive},
       {"log_scale_sd_of_samples", &ShiftConstants::log_scale_sd_of_samples, kPositive},
       {"group_variance_factor", &ShiftConstants::group_variance_factor, kPositive},
       {"prior_gold_rows", &ShiftConstants::prior_gold_rows, kPositive}});
}

SmoothConstants smooth_constants(const Names& pairs) {
  return constants_with<SmoothConstants>(
      pairs,
      {{"decay", &SmoothConstants::decay, {.low = 1, .high = 6}},
       {"log_amplitude_mean", &SmoothConstants::log_amplitude_mean, {.low = -10, .high = 10}},
       {"log_amplitude_sd", &SmoothConstants::log_amplitude_sd, {.low = 0.1, .high = 10}},
       {"line_rate", &SmoothConstants::line_rate, {.low = 1e-6, .high = 100}},
       {"break_rate", &SmoothConstants::break_rate, {.low = 1e-6, .high = 100}},
       {"line_sd", &SmoothConstants::line_sd, {.low = 1e-6, .high = 100}},
       {"edge_sd", &SmoothConstants::edge_sd, {.low = 1e-6, .high = 100}},
       {"bend_sd", &SmoothConstants::bend_sd, {.low = 1e-6, .high = 100}},
       {"simulation_power_sd", &SmoothConstants::simulation_power_sd, {.low = 1e-6, .high = 100}},
       {"pseudo_events", &SmoothConstants::pseudo_events, {.low = 1e-6, .high = 100}},
       {"smoothing_factor", &SmoothConstants::smoothing_factor, kNonNegative},
       {"split_error", &SmoothConstants::split_error, kNonNegative}});
}

Problem retired_param(const std::string& name) {
  return {.cause = ticked(name) + " no longer exists",
          .fix = "remove it; with " + option("group") +
                 ", the model learns how far to correct and how wide its intervals must be"};
}

Recipe parse_recipe(const std::string& method, const std::string& params,
                    const std::string& classifier, const std::string& classifier_params) {
  Recipe recipe{.method = &method_named(method)};
  recipe.params = parse_params(recipe.method->params, params);
  if (const std::optional<ClassifierSpec> own =
          recipe.method->model(recipe.params).own_classifier) {
    recipe.classifier = *own;
  } else if (const ClassifierKind* stand_in = kinds::find_stand_in(classifier)) {
    recipe.classifier = {.kind = stand_in};
  } else {
    const ClassifierKind& kind = kinds::names_plugin(classifier)
                                     ? kinds::exported_classifier(classifier)
                                     : classifier_named(classifier);
    recipe.classifier = {.kind = &kind, .params = parse_params(kind.params, classifier_params)};
  }
  return recipe;
}

}  // namespace ordq
