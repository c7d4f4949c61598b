#include "cli/flag_advice.hpp"

#include <array>

#include "core/error.hpp"

namespace ordq::cli {
namespace {

std::string as_flags(std::string text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kWordings{{
      {" under [data]", ""},
      {"the job's ", ""},
      {"`bins` and `cuts` need", "`cuts` needs"},
      {"`bins` or ", ""},
      {"`header = false`", "`--no-header`"},
      {R"(`classes = ["low", "medium", "high"]`)", "`--classes low,medium,high`"},
      {"`decimal = ", "`--decimal "},
      {"`separator = ", "`--separator "},
      {"`categorical`", "`--categorical`"},
      {"`classes`", "`--classes`"},
      {"`cuts`", "`--cuts`"},
      {"`drop`", "`--drop`"},
      {"`features`", "`--features`"},
      {"`format`", "`--input-format`"},
      {"`group`", "`--group`"},
      {"that `label` names", "that `--label` names"},
      {"that `text` names", "that `--text` names"},
      {"`table`", "`--table`"},
  }};
  for (const auto& [key, flag] : kWordings) {
    for (std::size_t at = text.find(key); at != std::string::npos;
         at = text.find(key, at + flag.size()))
      text.replace(at, key.size(), flag);
  }
  return text;
}

}  // namespace

int with_flags_for_keys(const std::function<int()>& command) {
  try {
    return command();
  } catch (const InputError& error) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) problem.fix = as_flags(problem.fix);
    throw InputError(problems);
  }
}

}  // namespace ordq::cli
