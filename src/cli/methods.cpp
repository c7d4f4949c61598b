#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "core/error.hpp"
#include "table/output.hpp"

namespace ordq::cli {
namespace {

std::string default_text(const Param& param) {
  return param.derived_default.empty() ? to_text(param.default_value) : param.derived_default;
}

void add_entry(const std::string& name, const std::string& summary, const ParamTable& params,
               std::vector<Names>& rows) {
  rows.push_back({name, summary});
  Names defaults;
  for (const Param& param : params) defaults.push_back(param.name + '=' + default_text(param));
  if (!defaults.empty()) rows.push_back({"", fmt::format("  {}", fmt::join(defaults, "  "))});
}

void list_all() {
  std::vector<Names> rows;
  for (const Method& method : all_methods())
    add_entry(method.name, summary_of(method), method.params, rows);
  fmt::print("Methods\n{}", align_columns(rows, "  "));
  rows.clear();
  for (const ClassifierKind& kind : all_classifiers())
    add_entry(kind.name, summary_of(kind), kind.params, rows);
  fmt::print("\nClassifiers\n{}\n`ordq methods NAME` explains the parameters.\n",
             align_columns(rows, "  "));
}

void describe(const std::string& name, const std::string& summary, const ParamTable& params) {
  fmt::print("{}: {}\n", name, summary);
  if (params.empty()) fmt::print("\nIt has no parameters.\n");
  for (const Param& param : params) {
    fmt::print("\n  {}: {}\n    {}; default {}\n", param.name, param.help, param.requirement(),
               default_text(param));
  }
}

int methods(const std::string& name) {
  if (name.empty()) {
    list_all();
  } else if (const Method* method = find_method(name)) {
    describe(method->name, summary_of(*method), method->params);
  } else if (const ClassifierKind* kind = find_named(all_classifiers(), casefold(name))) {
    describe(kind->name, summary_of(*kind), kind->params);
  } else {
    Names known = names_of(all_methods());
    for (const ClassifierKind& classifier : all_classifiers()) known.push_back(classifier.name);
    throw InputError("there is no method or classifier " + ticked(name), {},
                     suggest(name, known, "there are"));
  }
  return kDone;
}

OptionTable methods_arguments(std::string& name) {
  return {{.name = "name", .field = &name, .help = "A method or a classifier", .flag = "NAME"}};
}

}  // namespace

std::string summary_of(const Method& method) {
  std::string text = method.help;
  if (!method.aliases.empty()) text += fmt::format("; also named {}", listed(method.aliases));
  return method.ordinal ? text + " (ordered classes only)" : text;
}

std::string summary_of(const ClassifierKind& kind) {
  return kind.ordinal ? kind.help + " (ordered classes only)" : kind.help;
}

Command methods_command() {
  return command("methods", "List the methods and classifiers, or describe one", methods_arguments,
                 methods);
}

}  // namespace ordq::cli
