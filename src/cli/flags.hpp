#pragma once

// From the text of a flag to what it means.

#include "cli/commands.hpp"
#include "store/result.hpp"

namespace ordq::cli {

/// `-` is standard input. Throws InputError if the path does not exist.
std::string input_path(const std::string& given);

/// `wanted`, or for 0 the CPUs that the process may use.
int thread_count(int wanted);

/// Throws InputError unless the output has one of these endings, and its folder exists.
void require_ending(const std::string& path, const Names& endings);

/// The position of `wanted` among a result's names, in any letter case; nothing if it is empty.
std::optional<int> chosen_from(const Names& names, const std::string& wanted, std::string_view noun,
                               const std::string& file);

/// The file's results, or just that on the `wanted` data set.
std::vector<Result> chosen_results(const std::string& file, const std::string& wanted);
/// Throws InputError unless that leaves one. `purpose` is what takes just one: "a model".
Result chosen_result(const std::string& file, const std::string& wanted, std::string_view purpose);

}  // namespace ordq::cli
