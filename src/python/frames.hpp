#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "table/table.hpp"

namespace ordq::api {

/// An array as Python takes it with `numpy.frombuffer`.
template <class Value>
pybind11::object raw_bytes(const std::vector<Value>& values) {
  return pybind11::bytearray(reinterpret_cast<const char*>(values.data()),
                             values.size() * sizeof(Value));
}

/// What `ordq._data.frame_of` takes: by each column's name, its dtype, its numbers or else its
/// positions in the spellings, and those.
inline pybind11::dict columns_of(const Table& table) {
  const std::map<ColumnType, const char*> dtypes{{ColumnType::kAny, "float64"},
                                                 {ColumnType::kText, "str"},
                                                 {ColumnType::kInteger, "int64"},
                                                 {ColumnType::kBoolean, "bool"}};
  pybind11::dict columns;
  for (const ordq::Column& column : table.columns) {
    const bool is_text = column.type == ColumnType::kText;
    columns[pybind11::str(column.name)] = pybind11::make_tuple(
        dtypes.at(column.type), is_text ? raw_bytes(column.words) : raw_bytes(column.numbers),
        column.spellings);
  }
  return columns;
}

}  // namespace ordq::api
