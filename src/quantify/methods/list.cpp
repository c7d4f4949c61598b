#include "quantify/methods/list.hpp"

#include <algorithm>

namespace ordq {

Registry<Method>& all_methods() {
#define ORDQ_CALL(function) methods::function(),
  static Registry<Method> all{ORDQ_METHODS(ORDQ_CALL)};
#undef ORDQ_CALL
  return all;
}

const Method* find_method(std::string_view name) {
  const std::string folded = casefold(name);
  for (const Method& method : all_methods()) {
    if (method.name == folded || std::ranges::count(method.aliases, folded) > 0) return &method;
  }
  return nullptr;
}

}  // namespace ordq
