#include "cli/flags.hpp"

#include <fmt/format.h>

#include "data/paths.hpp"
#include "report/shares.hpp"
#include "store/joining.hpp"
#include "store/saved_run.hpp"

namespace ordq::cli {

Option positional(const std::string& name, Option::Field field, std::string help) {
  return {.name = name,
          .field = field,
          .help = std::move(help),
          .flag = name,
          .is_repeated = std::holds_alternative<Names*>(field),
          .is_required = true};
}

Option threads_option(int& threads) {
  return {.name = "threads",
          .field = &threads,
          .help = "Compute threads",
          .default_text = "all CPUs",
          .range = {.low = 1, .high = 4096}};
}

Option output_format_option(std::string& format) {
  return {.name = "output_format",
          .field = &format,
          .help = "The form of the output",
          .flag = "--format",
          .default_text = format,
          .choices = share_formats()};
}

std::string input_path(const std::string& given) {
  if (given == "-") return "/dev/stdin";
  if (path_exists(given)) return given;
  throw InputError("the file does not exist", {.file = given}, "check the path");
}

int thread_count(int wanted) {
  return wanted > 0 ? wanted : default_threads({own_placement(Launch{})}).front();
}

std::optional<int> chosen_from(const Names& names, const std::string& wanted, std::string_view noun,
                               const std::string& file) {
  if (wanted.empty()) return std::nullopt;
  if (const std::optional<int> found = position_in(names, wanted, casefold)) return found;
  throw InputError(fmt::format("the result has no {} {}", noun, ticked(wanted)), {.file = file},
                   suggest(wanted, names, "it has"));
}

std::vector<Result> read_results(const Names& paths) {
  std::vector<Result> results;
  for (const std::string& path : paths) {
    ResultFile file = read_results_so_far(path);
    print(file.warnings);
    for (Result& result : file.results) results.push_back(std::move(result));
  }
  Notices mismatches;
  results = joined(std::move(results), mismatches);
  print(mismatches);
  return results;
}

std::vector<Result> chosen_results(const std::string& file, const std::string& wanted) {
  ResultFile read = read_result_file(
      file, [&](const Names& names) { return chosen_from(names, wanted, "data set", file); });
  print(read.warnings);
  return std::move(read.results);
}

Result chosen_result(const std::string& file, const std::string& wanted, std::string_view purpose) {
  std::vector<Result> results = chosen_results(file, wanted);
  if (results.size() > 1)
    throw InputError(
        fmt::format("{} is for one data set", purpose), {.file = file},
        "add `--dataset` with " + listed(column_of<Names>(results, &Result::name), "or"));
  return std::move(results.front());
}

}  // namespace ordq::cli
