#pragma once

#include <functional>
#include <memory>

#include "table/formats/csv_layout.hpp"
#include "table/formats/csv_record.hpp"
#include "table/table.hpp"

namespace ordq {

inline constexpr std::size_t kMostRecordBytes = std::size_t{64} << 20U;

/// What to make of a column's cells.
enum class CellUse : std::uint8_t {
  kSkip,
  kValues,
  kWords,  ///< Numbers stay text too, so that `1.10` and long identifiers keep their digits.
};

/// What a reader knows before it reads the rows.
struct TableHeader {
  Names names{};
  Place place{};
  bool numbered = false;  ///< If so, the file names no columns, and `names` counts them from 1.
  Items categorical{};    ///< The columns that the file declares to be categories.
  Items textual{};        ///< Those that it declares to be text, even if that looks like numbers.
  Items dates{};          ///< Those of them that it declares to be dates, in any form.
  Items auxiliary{};      ///< Those that are features only if a job lists them.
  Names within_lists{};   ///< Further names, which would be columns if they were `wanted`.
  bool sparse = false;    ///< Whether sparse features stand beside the columns.
  std::optional<int> first_index{};  ///< Only svmlight has one: 0 or 1.
};

/// Reads a file in two steps, so that the caller can choose the columns by name. Both throw
/// InputError with the place in the file.
class TableReader {
 public:
  virtual ~TableReader() = default;
  [[nodiscard]] virtual const TableHeader& header() const = 0;
  /// `uses` has an entry for each name of the header.
  virtual Table read(const std::vector<CellUse>& uses) = 0;
  /// The same in parts of bounded size, where the format allows it. A fault that only the whole
  /// file shows is thrown after its first parts.
  virtual void read_parts(const std::vector<CellUse>& uses,
                          const std::function<void(Table)>& take) {
    take(read(uses));
  }
  /// Just the rows at these ascending positions, as far as the file has them.
  virtual Table read_rows(const std::vector<CellUse>& uses, std::span<const std::int64_t> rows);
};

/// A file, and all that the job and earlier files say about it.
struct FileRequest {
  std::string path;
  KnownColumn known{};
  CsvOptions csv{};
  std::string table{};                   ///< The group or matrix within an HDF5 file.
  std::string label_path{};              ///< The labels of a NumPy matrix, as the column `known`.
  const TableHeader* earlier = nullptr;  ///< Of the file that this one must be like.
  /// The columns that the user names. An item of a list, such as `choices[0]`, is a column only if
  /// it is among them.
  Names wanted{};
  bool only_wanted = false;  ///< If so, the header may leave out all others.
};

struct Format {
  std::string_view name;
  Names extensions{};
  std::unique_ptr<TableReader> (*open)(const FileRequest& request);
  std::string_view label{};  ///< The name of the label's column, if the format fixes it.
};

template <class Reader>
std::unique_ptr<TableReader> open_with(const FileRequest& request) {
  return std::make_unique<Reader>(request);
}

const std::vector<Format>& all_formats();

/// The format of this name or, if that is empty, the one that the path's extension tells; CSV for
/// any other extension, and Parquet for a folder.
const Format& format_of(const std::string& path, std::string_view name);

/// A path may name an object within a ROOT file, as `events.root:tree` does.
struct ObjectPath {
  explicit ObjectPath(const std::string& path);

  std::string file;
  std::string object{};  ///< Empty if the path names none.
};

/// Whether the path can be read only once.
bool is_pipe(const std::string& path);
/// For a format that goes through its file more than once.
void refuse_pipe(const std::string& path, std::string_view format);

/// Throws InputError if there are more columns than the limit.
void require_column_limit(std::int64_t columns, const Place& place);

/// Column `column` of a matrix, or a vector itself. NaN is a missing value. Messages count the rows
/// from `first_row`.
Column column_of_array(std::string name, const Array& array, std::int64_t column, CellUse use,
                       const std::string& file, std::int64_t first_row = 0);

/// A table of `rows` rows without columns yet, whose places are row numbers.
/// Throws InputError if there are none, or too many.
Table table_of_arrays(const std::string& file, std::int64_t rows);

/// "1", "2" and so on.
Names column_numbers(std::int64_t count);

}  // namespace ordq
