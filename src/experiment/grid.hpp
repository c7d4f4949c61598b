#pragma once

#include "experiment/job/job.hpp"

namespace ordq {

/// One setting of a method on one model.
struct Trial {
  const Method* method;
  Params params;
  int model;
  Key key;
};

/// One row of the table, which shows the best of its trials.
struct Row {
  std::string name;
  std::string label;
  const Method* method;
  Items trials{};  ///< In the order of the grid; none if it needs posteriors and gets none.
};

/// A job's grid, expanded. Equal models and equal trials appear once, however many rows want them.
struct Grid {
  std::vector<ModelSpec> models;
  std::vector<Trial> trials;
  std::vector<Row> rows;
};

/// Throws InputError if two rows get the same name, or if there is no trial.
Grid expand_grid(const Job& job, const DataTraits& data = {});

/// "o-pacc tau=0.1 ... on lr C=1 ...", for messages.
std::string describe(const Grid& grid, int trial);

}  // namespace ordq
