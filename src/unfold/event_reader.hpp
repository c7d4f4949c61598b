#pragma once

#include "data/data_spec.hpp"
#include "table/formats/reader.hpp"

namespace ordq {

using TableOpener = std::function<std::unique_ptr<TableReader>()>;

/// A table with a row for each event.
struct EventFile {
  std::string path{};
  TableOpener open_held{};  ///< Set if the table is in memory, and `path` is only its name.
  DataSpec reading{};
  std::string where{};   ///< `COLUMN=VALUE` keeps just those rows.
  std::string weight{};  ///< Its column. Without one, each weight is 1.
  bool weight_is_optional = false;
  /// The values that stand for a missing one. If this is not set, they are detected.
  std::optional<Reals> missing{};
};

/// Takes events in the values of some columns.
class EventSink {
 public:
  virtual ~EventSink() = default;
  /// Starts anew, without events.
  virtual void clear() = 0;
  /// A missing value is NaN.
  virtual void add(std::span<const double> values, double weight) = 0;
};

/// Streams the events into `sink`, and returns the names of all the file's columns. Each of
/// `columns` has its `edges`: a stand-in for a missing value takes a second pass if it lies outside
/// them, and is refused if it lies inside. Throws InputError with the line.
Names stream_events(const EventFile& file, const Names& columns, const std::vector<Vector>& edges,
                    EventSink& sink, Notices& notices);

}  // namespace ordq
