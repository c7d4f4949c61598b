#pragma once

#include <functional>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ordq {

/// The file beside a job whose first line names one more folder with data.
inline constexpr const char* kDataFolderFile = "data-folder.txt";

/// For `events.root:tree`, it is enough that the file exists.
bool path_exists(const std::string& path);

/// False for a file, and for a folder that is one Parquet table: one that is named like a Parquet
/// file, or that has such files or partitions `key=value`, and no numbered files.
bool is_folder_of_tables(const std::string& path);

/// The path itself if absolute, or else in `job_folder`, then in $ORDQ_DATA, then in the folder of
/// any `kDataFolderFile`. Throws InputError at `place` if there is nothing.
std::string locate(const std::string& path, const std::string& job_folder, const Place& place,
                   std::string_view further_fix = "");

/// The files that a pattern with `*`, `?` or `[` matches, in the order of their names, in the first
/// of `locate`'s folders that has any, and as paths for `locate`. Empty if `pattern` is a plain
/// path, or the exact name of a file. Throws InputError at `place` if nothing matches.
Names files_matching(const std::string& pattern, const std::string& job_folder, const Place& place);

/// "iris" for `data/iris.csv.gz`.
std::string stem_of(const std::string& path);

/// 17 for `17.txt`; nothing for a name that is no number.
std::optional<std::int64_t> number_of_file(const std::string& name);

/// The files of a folder that are named by a number, such as `17.txt`, by that number. Others are
/// ignored. Throws InputError if there is none, or if two have one number.
std::map<std::int64_t, std::string> numbered_files(const std::string& folder);

/// Their paths, for the numbers from 0 to below `count`. Throws InputError for one that is missing,
/// at the place that `wanted_at` gives for its number.
Names files_in_sequence(const std::map<std::int64_t, std::string>& files, std::int64_t count,
                        const std::function<Place(int number)>& wanted_at);

/// Throws InputError if two of the paths lead to one file.
void refuse_repeated_files(const Names& paths);

/// Throws InputError unless the output has one of these endings, and its folder exists.
void require_ending(const std::string& path, const Names& endings);

}  // namespace ordq
