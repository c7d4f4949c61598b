#include "table/formats/reader.hpp"

#include <fmt/format.h>

namespace ordq {

void require_column_limit(std::int64_t columns, const Place& place) {
  if (columns <= kMostColumns) return;
  throw InputError(fmt::format("the file has more than {}", counted(kMostColumns, "column")), place,
                   "keep fewer columns, and check that each item has a row of its own");
}

}  // namespace ordq
