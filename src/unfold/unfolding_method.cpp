#include "unfold/unfolding_method.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "infer/recipe.hpp"
#include "quantify/committees.hpp"

namespace ordq {
namespace {

const Method& method_that_unfolds(const std::string& name) {
  const Method& method = method_named(name);
  if (method.unfolds) return method;
  Names able;
  for (const Method& other : all_methods()) {
    if (other.unfolds) able.push_back(other.name);
  }
  throw InputError(fmt::format("method `{}` cannot unfold counts", method.name), {},
                   "choose " + listed(able, "or"));
}

/// Removes `tau=auto` or `max_iter=auto` from the pairs, and returns its key.
std::string take_automatic(const ParamTable& table, Names& pairs) {
  for (const char* key : {"tau", "max_iter"}) {
    const auto asks = [&](const std::string& pair) {
      return parts_of(casefold(pair), '=') == Names{key, "auto"};
    };
    if (find_named(table, key) != nullptr && std::erase_if(pairs, asks) > 0) return key;
  }
  return "";
}

}  // namespace

void UnfoldingMethod::require_support_of(int axes) const {
  const auto is_positive = [&](const char* key) {
    return automatic == key || (params.has(key) && params.real(key) > 0);
  };
  const bool penalises_norm = params.has("regularizer") && params.word("regularizer") == "norm";
  if (axes == 1 || (!is_positive("factor") && (!is_positive("tau") || penalises_norm))) return;
  throw InputError(
      fmt::format("with these parameters, method `{}` smooths along one axis, and there are {}",
                  kind->name, axes),
      {},
      "use the default method, which smooths along each, or " + option("method", {"ibu"}) +
          " without `factor`");
}

UnfoldingMethod unfolding_method(const std::string& name, Names pairs) {
  const Method& method = method_that_unfolds(name);
  ParamTable table = method.params;
  const ParamTable of_classifiers = validation_params() + committee_params();
  std::erase_if(table, [&](const Param& param) {
    return param.name == "cells" || find_named(of_classifiers, param.name) != nullptr;
  });
  if (table.empty() && !pairs.empty())
    throw InputError(fmt::format("method `{}` has no parameter {}", method.name,
                                 ticked(pairs.front().substr(0, pairs.front().find('=')))),
                     {},
                     "add " + option("method", {"ibu"}) + " for `max_iter`, or " +
                         option("method", {"run"}) + " for `tau`");
  std::string automatic = take_automatic(table, pairs);
  Params given = take_params(table, pairs);
  refuse_other_params(pairs, names_of(table));
  if (method.takes_start) {
    if (!given.has("max_iter") && !given.has("tol")) automatic = "max_iter";
    for (const char* key : {"factor", "tol"}) {
      if (!given.has(key)) given.set(key, 0.0);
    }
  }
  return {.kind = &method,
          .params = with_defaults(table, given),
          .automatic = automatic,
          .stops_early = given.has("max_iter") || automatic == "max_iter"};
}

}  // namespace ordq
