#include "classify/kinds/list.hpp"

namespace ordq {

Registry<ClassifierKind>& all_classifiers() {
#define ORDQ_CALL(function) kinds::function(),
  static Registry<ClassifierKind> all{ORDQ_CLASSIFIERS(ORDQ_CALL)};
#undef ORDQ_CALL
  return all;
}

ClassifierSpec classifier_with(std::string_view name,
                               const std::vector<std::pair<std::string, Value>>& values) {
  const ClassifierKind* kind = find_named(all_classifiers(), name);
  Params given;
  for (const auto& [key, value] : values)
    given.set(key, find_named(kind->params, key)->accept(value).value());
  return {.kind = kind, .params = with_defaults(kind->params, given)};
}

}  // namespace ordq
