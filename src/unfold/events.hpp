#pragma once

// Histograms of files with a row for each event. They stream, and throw InputError with the line.

#include "data/data_spec.hpp"
#include "unfold/detector.hpp"

namespace ordq {

struct EventColumns {
  std::string truth{};
  std::string measured{};
  std::string weight{};  ///< It may be empty.
};

struct EventFile {
  std::string path{};
  std::string where{};  ///< `COLUMN=VALUE` keeps just those rows.
  DataSpec reading{};
};

/// An empty measured value is a lost event, and so is one outside the cells. An empty true value
/// is a fake. True values outside the edges fill the flow bins.
Detector read_simulation(const EventFile& file, const EventColumns& columns, const Vector& edges,
                         const Vector& cell_edges, Notices& notices);

/// The counts by cell. Weights are ignored, with a warning.
Vector read_measurements(const EventFile& file, const EventColumns& columns,
                         const Vector& cell_edges, Notices& notices);

}  // namespace ordq
