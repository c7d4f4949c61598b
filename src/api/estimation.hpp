#pragma once

// Estimating from files.

#include "infer/estimation.hpp"

namespace ordq::api {

struct EstimateRequest {
  Names files{};
  Names names{};       ///< Of each file's sample.
  DataSpec reading{};  ///< Its format and marks replace the model's, where they are set.
  Questions questions{};
  int threads = 1;
  Monitor monitor{};
};

/// Throws InputError.
Findings estimate_files(const Quantifier& quantifier, const EstimateRequest& request,
                        Notices& notices);

}  // namespace ordq::api
