#pragma once

// Fitting, as the command, the C++ interface and Python all do it.

#include "api/ordq.hpp"
#include "workflow/fit/fit.hpp"

namespace ordq::api {

struct Fitted {
  std::shared_ptr<const Dataset> data;
  FitOutcome outcome;
};

// These throw InputError for bad input.

/// On the file that the spec names.
Fitted fit_file(const FitRequest& request, const DataSpec& spec, const Listener& tell);
Fitted fit_columns(const Data& data, const Names& labels, const Options& options,
                   const Listener& tell);

/// Whether the method and the classifier that the options name, if any, take a sparse matrix.
bool takes_sparse(const Options& options);

/// For a caller that cross-fits a classifier of its own.
struct Folds {
  Names classes;
  Labels labels;  ///< Positions in `classes`.
  std::vector<Part> parts;
};
/// The folds that `fit` would use for these labels. `groups` has a value for each, or none.
Folds folds_of(const Names& labels, const Names& groups, Options options, int count);

}  // namespace ordq::api
