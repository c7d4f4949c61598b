#pragma once

#include "core/text.hpp"
#include "table/table.hpp"

namespace ordq {

inline constexpr int kMostClasses = 1000;

/// Bins of equal width. A bin includes its left edge, and the last one both.
struct Bins {
  int count = 0;
  double from = 0;
  double to = 0;
  bool drop_outside = false;  ///< Otherwise such values join the end bins.
};

/// How a label becomes a class. With no bins, cuts or list, each distinct value is a class.
struct ClassRule {
  std::optional<Bins> bins{};
  Reals cuts{};  ///< Ascending. A value on a cut goes up.
  Names classes{};
  std::optional<bool> ordered{};
};

struct Classes {
  Names names{};
  bool ordered = true;
  Labels labels{};  ///< For each row of the table; -1 if the row is dropped.
  Aliases aliases{};
};

/// Throws InputError for a label that fits no class, and for a class with no items.
Classes classes_of(const Table& table, const Column& label, const ClassRule& rule,
                   const Places& places, Notices& notices);

/// For cuts or bins: lets a label count by its codes, if they are consecutive and all have value
/// labels. Among unlabelled numbers, a value label rather stands for no answer.
void decode_label(Column& label, Notices& notices);

/// Warns if these numbers, the distinct values of a label, look like measurements.
void warn_of_measurements(const Names& classes, const std::string& column, Notices& notices);

/// The borders of classes that cuts or bins have named; empty for any other classes.
Reals cuts_between(const Names& classes);
/// The same with both ends, where each end class is as wide as its neighbour. Empty for fewer than
/// two cuts.
Reals edges_around(const Names& classes);

/// The name of each label, from a file whose lines hold a name, white space and a label.
/// Throws InputError unless each label gets a name of its own.
Names names_from_label_map(const std::string& path, const Names& labels);

}  // namespace ordq
