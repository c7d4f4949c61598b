#pragma once

#include "data/classes.hpp"
#include "data/count_matrix.hpp"
#include "data/prevalences.hpp"
#include "data/unlabelled.hpp"
#include "features/encoder.hpp"

namespace ordq::testing {

/// Takes a file through all the code that reads its format.
inline void read_as(const std::string& format, const std::string& path) {
  if (format == "prevalences") {
    read_prevalences(path);
    return;
  }
  if (format == "counts") {
    read_count_matrix(path, {});
    return;
  }
  if (format == "label-map") {
    names_from_label_map(path, {"0", "1"});
    return;
  }
  const DataSpec spec{.path = path,
                      .format = format,
                      .label = format == "npy" ? "1" : "label",
                      .text = format == "labelled-text" ? "text" : "",
                      .terms = {.min_df = 1}};
  Notices notices;
  const Dataset data = load_dataset(spec, Key(), {}, notices);
  const Rows again = UnlabelledReader(data, spec).read(path, notices);
  static_cast<void>(Encoder(data, {0}, spec).encode(again, all_items(again.count())));
}

}  // namespace ordq::testing
