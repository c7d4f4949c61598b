#pragma once

// The fields of `Options`, by the names that they share with a job's keys and with Python.

#include "api/ordq.hpp"
#include "data/data_spec.hpp"
#include "table/table.hpp"
#include "workflow/fit/request.hpp"

namespace ordq::api {

/// Calls `visit(name, member)` for each. A field that is named after a data option sets that
/// option.
template <class Visit>
void for_each_field(const Visit& visit) {
  visit("method", &Options::method);
  visit("classifier", &Options::classifier);
  visit("params", &Options::params);
  visit("shift", &Options::shift);
  visit("posteriors", &Options::posteriors);
  visit("predictions", &Options::predictions);
  visit("seed", &Options::seed);
  visit("threads", &Options::threads);
  visit("classes", &Options::classes);
  visit("cuts", &Options::cuts);
  visit("ordered", &Options::ordered);
  visit("text", &Options::text);
  visit("encoder", &Options::encoder);
  visit("categorical", &Options::categorical);
  visit("group", &Options::group);
  visit("weight", &Options::weight);
  visit("standardize", &Options::standardize);
}

/// For a table with this header, whose last column is the label.
DataSpec spec_of(const TableHeader& header, const Options& options);
FitRequest request_of(const Options& options);

/// `Options::classes`.
std::optional<std::string> as_field(const OptionRef& option);

}  // namespace ordq::api
