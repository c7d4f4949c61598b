#pragma once

// The options of `fit`, as all front ends have them.

#include "api/ordq.hpp"
#include "data/data_spec.hpp"
#include "workflow/fit/request.hpp"

namespace ordq::api {

struct FitSettings {
  FitRequest request{};
  DataSpec data{};
  Names posteriors{};
};

OptionTable fit_options(FitSettings& settings);

/// A field of `Options` sets the option of its name.
FitSettings settings_of(Options options, const Data& data);

/// The columns other than the text, the group, the weight and the label, which is the last one.
Names other_columns(const TableHeader& header, const DataSpec& spec);

/// Words an option as its field, such as `Options::classes`.
std::optional<std::string> as_field(const OptionRef& option);

}  // namespace ordq::api
