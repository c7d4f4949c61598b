#pragma once

// The split and the samples of a result. A row is its position in the data file, from 0.

#include "store/result_samples.hpp"
#include "table/table.hpp"

namespace ordq {

/// `class` is the label that fits see, with any noise.
void write_split(const Result& result, const ResultSamples& drawn, int repeat,
                 const TableSink& sink);

/// A row stands once for each time that it is in the sample.
void write_sample_rows(const Result& result, const ResultSamples& drawn, int repeat, Stage stage,
                       const std::vector<Protocol>& protocols, const TableSink& sink);

}  // namespace ordq
