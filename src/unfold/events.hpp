#pragma once

// Histograms of files with a row for each event. They stream, and throw InputError with the line.

#include "unfold/detector.hpp"
#include "unfold/event_reader.hpp"

namespace ordq {

/// The column and the edges of each axis.
struct EventAxes {
  Names columns{};
  std::vector<Vector> edges{};
};

/// An event is lost if it lacks a measured value or is measured outside the cells, and is a fake if
/// it lacks a true value. True values outside the edges fill the flow bins.
Detector read_simulation(const EventFile& file, const EventAxes& truth, const EventAxes& measured,
                         Notices& notices);

struct MeasuredEvents {
  Measurement measurement{};
  std::int64_t events_outside = 0;
  std::int64_t unmeasured_events = 0;
  Names columns{};  ///< All that the file has.
};

MeasuredEvents read_measurements(const EventFile& file, const EventAxes& measured,
                                 Notices& notices);

}  // namespace ordq
