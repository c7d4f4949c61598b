#pragma once

// From the text of a flag to what it means.

#include "cli/commands.hpp"
#include "data/formats/csv_layout.hpp"

namespace ordq::cli {

/// `-` is standard input. Throws InputError if the path does not exist.
std::string input_path(const std::string& given);

/// `csv` with the marks that the user has set.
CsvOptions with_marks(CsvOptions csv, const Marks& marks);

/// `wanted`, or for 0 the CPUs that the process may use.
int thread_count(int wanted);

/// Throws InputError unless the output has one of these endings, and its folder exists.
void require_ending(const std::string& path, const Names& endings);

/// The position of `wanted` among a result's names, in any letter case; nothing if it is empty.
std::optional<int> chosen_from(const Names& names, const std::string& wanted, std::string_view noun,
                               const std::string& file);

}  // namespace ordq::cli
