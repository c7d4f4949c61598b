#include "cli/option_flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "table/formats/csv_record.hpp"

namespace ordq::cli {
namespace {

bool is_mark(const Option& option) {
  return std::holds_alternative<std::optional<char>*>(option.field);
}

/// A word that is no number stays a word, so that the option refuses it.
Value parsed(const Option& option, const std::string& word) {
  if (is_mark(option) && word == "tab") return "\t";
  if (std::holds_alternative<std::string>(option.param().default_value)) return word;
  std::int64_t whole = 0;
  const char* end = word.data() + word.size();
  if (std::from_chars(word.data(), end, whole) == std::from_chars_result{end, {}}) return whole;
  if (double real = 0; CLI::detail::lexical_cast(word, real)) return real;
  return word;
}

void set_from_words(const Option& option, const Names& words) {
  std::vector<Value> values;
  for (const std::string& word : words) {
    const bool has_several = option.is_list() && !option.is_repeated;
    for (const std::string& entry : has_several ? entries_of_list(word) : Names{word})
      values.push_back(parsed(option, entry));
  }
  try {
    option.set(values);
  } catch (const InputError& error) {
    const auto& [cause, place, fix] = error.problems().front();
    throw InputError(cause.text(std::bind_front(flag_in, OptionTable{option})), place, fix);
  }
}

std::string placeholder_of(const Option& option) {
  if (!option.placeholder.empty()) return option.placeholder;
  if (option.is_list() && !option.is_repeated) return option.is_column ? "COL,.." : "A,B,..";
  if (option.is_column) return "COL";
  if (is_mark(option)) return "CHAR";
  if (!option.choices.empty()) return fmt::format("{}", fmt::join(option.choices, "|"));
  const Value value = option.param().default_value;
  if (std::holds_alternative<std::string>(value)) return "TEXT";
  return std::holds_alternative<double>(value) ? "NUMBER" : "N";
}

std::string help_of(const Option& option) {
  if (!option.flag_help.empty()) return option.flag_help;
  std::string help = option.help;
  if (option.is_repeated && flags_of(option).starts_with('-')) help += "; it can be repeated";
  if (!option.default_text.empty()) help += " (default: " + option.default_text + ')';
  return help;
}

CLI::Option* add_flag(CLI::App& command, const Option& option) {
  const std::string flags = flags_of(option);
  const std::string help = help_of(option);
  if (std::holds_alternative<bool>(option.param().default_value)) {
    const bool negates = flags.starts_with('!');  // The help would show that as `{false}`.
    const auto take = [option, negates](std::int64_t count) {
      option.set({(count > 0) != negates});
    };
    return command.add_flag_function(flags.substr(negates ? 1 : 0), take, help);
  }
  if (flags.ends_with('}')) {  // `--samples{test}` has that value, unless `=` gives another.
    CLI::Option* flag = command.add_flag(flags, help);
    return flag->each([option](const std::string& word) { set_from_words(option, {word}); });
  }
  const auto take = [option](const Names& words) {
    set_from_words(option, words);
    return true;
  };
  CLI::Option* flag = command.add_option(flags, take, help);
  if (option.is_list()) flag->take_all();
  if (option.is_list() && flag->get_positional()) flag->expected(1, -1)->allow_extra_args();
  return flag->type_name(flag->get_positional() ? "" : placeholder_of(option))
      ->required(option.is_required);
}

}  // namespace

void add_flags(CLI::App& command, const OptionTable& table) {
  std::map<std::string, CLI::Option*> flags;
  const OptionTable options = options_in(kInCommand, table);
  for (const Option& option : options) flags[option.name] = add_flag(command, option);
  for (const Option& option : options) {
    if (flags.contains(option.needs)) flags[option.name]->needs(flags[option.needs]);
    for (const std::string& other : option.excludes) {
      if (flags.contains(other)) flags[option.name]->excludes(flags[other]);
    }
  }
}

}  // namespace ordq::cli
