#include "cli/data_flags.hpp"

#include "cli/options.hpp"

namespace ordq::cli {
namespace {

/// Adds the flag of one option, by the type of its field.
struct FlagBinder {
  CLI::App& app;
  const DataOption& option;

  CLI::Option* operator()(std::string* word) const {
    CLI::Option* flag = app.add_option(option.flag, *word, option.help);
    return option.choices.empty()
               ? flag
               : flag->transform(CLI::IsMember(option.choices, CLI::ignore_case));
  }
  CLI::Option* operator()(ColumnName column) const { return (*this)(column.name); }
  CLI::Option* operator()(int* number) const {
    return app.add_option(option.flag, *number, option.help)
        ->check(CLI::Range(option.range.low, option.range.high));
  }
  template <class Value>
  CLI::Option* operator()(std::vector<Value>* list) const {
    return add_list(app, option.flag.c_str(), *list, option.help.c_str());
  }
  CLI::Option* operator()(bool* truth) const { return negation(truth); }
  CLI::Option* operator()(std::optional<bool>* truth) const { return negation(truth); }
  CLI::Option* operator()(std::optional<char>* mark) const {
    Names choices = option.choices;
    if (position_in(choices, "\t")) choices.emplace_back("tab");
    return app
        .add_option_function<std::string>(
            option.flag,
            [mark](const std::string& word) { *mark = word == "tab" ? '\t' : word.front(); },
            option.help)
        ->check(CLI::IsMember(choices).description(""));
  }

  template <class Truth>
  CLI::Option* negation(Truth* truth) const {
    return app.add_flag_callback(option.flag, [truth] { *truth = false; }, option.help);
  }
};

}  // namespace

DataFlags add_data_flags(CLI::App& app, DataSpec& spec, const Names& keys) {
  DataFlags flags;
  for (const DataOption& option : data_options()) {
    if (!option.flag.empty() && (keys.empty() || position_in(keys, option.name)))
      flags[option.name] = std::visit(FlagBinder{.app = app, .option = option}, option.field(spec));
  }
  for (const Names& exclusive : exclusive_data_keys()) {
    for (const std::string& first : exclusive) {
      for (const std::string& second : exclusive) {
        if (first < second && flags.contains(first) && flags.contains(second))
          flags[first]->excludes(flags[second]);
      }
    }
  }
  return flags;
}

}  // namespace ordq::cli
