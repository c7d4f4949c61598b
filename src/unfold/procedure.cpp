#include "unfold/procedure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "quantify/committees.hpp"

namespace ordq {
namespace {

Names methods_that(bool Method::* can) {
  Names names;
  for (const Method& method : all_methods()) {
    if (method.*can) names.push_back(method.name);
  }
  return names;
}

const Method& unfolding_method(const ProcedureRequest& request) {
  const bool implies_ibu = request.has_prior || !request.params.empty();
  const std::string unnamed = implies_ibu ? "ibu" : "smooth";
  const Method& method = method_named(request.method.empty() ? unnamed : request.method);
  if (!method.unfolds)
    throw InputError(fmt::format("method `{}` cannot unfold counts", method.name), {},
                     "choose " + listed(methods_that(&Method::unfolds), "or"));
  if (request.has_prior && !method.takes_start)
    throw InputError(fmt::format("only {} starts from a prior",
                                 listed(methods_that(&Method::takes_start), "or")),
                     {}, "remove the prior");
  return method;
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

Procedure procedure_of(const ProcedureRequest& request) {
  const Method& method = unfolding_method(request);
  ParamTable table = method.params;
  const ParamTable of_classifiers = validation_params() + committee_params();
  std::erase_if(table, [&](const Param& param) {
    return param.name == "cells" || find_named(of_classifiers, param.name) != nullptr;
  });
  Names pairs = request.params;
  std::string automatic = take_automatic(table, pairs);
  Params given = take_params(table, pairs);
  if (request.method.empty() && !pairs.empty() && pairs.front().starts_with("tau"))
    throw InputError("`tau` belongs to the methods `run` and `o-acc`", {},
                     "name one with " + option("method"));
  refuse_other_params(pairs, names_of(table));
  if (method.takes_start && (request.has_simulation || !automatic.empty())) {
    if (!given.has("max_iter") && !given.has("tol")) automatic = "max_iter";
    for (const char* key : {"factor", "tol"}) {
      if (!given.has(key)) given.set(key, 0.0);
    }
  }
  return {.method = &method,
          .params = with_defaults(table, given),
          .automatic = automatic,
          .counts_steps = given.has("max_iter") || automatic == "max_iter"};
}

}  // namespace ordq
