#include "workflow/suitability.hpp"

#include <fmt/format.h>

namespace ordq {
namespace {

using Need = Unsuitability::Need;

Unsuitability needs_order(const std::string& part) {
  return {.need = Need::kOrder, .cause = part + " needs ordered classes, and these have no order"};
}

Unsuitability needs_dense_features(const std::string& part) {
  return {.need = Need::kDenseFeatures,
          .cause = part + " cannot take sparse features, such as those of text"};
}

}  // namespace

DataTraits traits_of(const DatasetInfo& data) {
  return {.ordered = data.ordered,
          .sparse = data.sparse_entries > 0,
          .classes = count_of(data.classes)};
}

std::string too_many_classes(const Method& method, int classes) {
  return fmt::format("method `{}` takes at most {} classes, and there are {}", method.name,
                     method.most_classes, classes);
}

std::optional<Unsuitability> unsuitability(const Method& method, const Params& setting,
                                           const std::string& name, const DataTraits& data) {
  const std::string part = "method " + ticked(name);
  if (!data.ordered && method.ordinal) return needs_order(part);
  if (const char* key = method.ordinal_key ? method.ordinal_key(setting) : nullptr;
      !data.ordered && key != nullptr)
    return needs_order(fmt::format("`{} = {}` of {}", key, to_text(*setting.find(key)), part));
  if (data.classes > method.most_classes)
    return {{.need = Need::kFewerClasses, .cause = too_many_classes(method, data.classes)}};
  const std::optional<ClassifierSpec> own = method.model(setting).own_classifier;
  if (data.sparse && own && !own->kind->takes_sparse(own->params))
    return needs_dense_features(part);
  return std::nullopt;
}

std::optional<Unsuitability> unsuitability(const ClassifierSpec& classifier,
                                           const std::string& name, const DataTraits& data) {
  const std::string part = "classifier " + ticked(name);
  if (!data.ordered && classifier.kind->ordinal) return needs_order(part);
  if (data.sparse && !classifier.is_given() && !classifier.kind->takes_sparse(classifier.params))
    return needs_dense_features(part);
  return std::nullopt;
}

std::optional<Unsuitability> unsuitability(const Recipe& recipe) {
  const auto& [method, setting, classifier] = recipe;
  const ModelRecipe model = method->model(setting);
  if (classifier.is_given() && (model.combination != nullptr || model.committee.members > 0)) {
    return {{.need = Need::kFeatures,
             .cause = fmt::format("method `{}` fits classifiers of its own", method->name)}};
  }
  if (model.own_classifier || classifier.has_posteriors() || method->takes_labels ||
      !method->needs_posteriors(setting))
    return std::nullopt;
  return {{.need = Need::kPosteriors,
           .cause = fmt::format("method `{}` needs probabilities, and there are only labels",
                                method->name)}};
}

}  // namespace ordq
