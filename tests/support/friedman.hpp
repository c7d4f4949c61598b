#pragma once

#include "data/dataset.hpp"

namespace ordq::testing {

inline DataSpec friedman_spec(int rows) {
  return {
      .generator = "friedman", .generated_rows = rows, .label = "Y", .classes = {.cuts = {12, 17}}};
}

/// Generated rows in three ordered classes.
inline std::shared_ptr<const Dataset> friedman_data(int rows, int seed = 0) {
  Notices notices;
  return std::make_shared<Dataset>(
      load_dataset(friedman_spec(rows), Key().with(seed), {}, notices));
}

}  // namespace ordq::testing
