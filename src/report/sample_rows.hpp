#pragma once

// The split and the samples of a result as CSV. A row is its position in the data file, from 0.

#include <cstdio>

#include "store/result_samples.hpp"

namespace ordq {

inline constexpr std::string_view kSplitHeader = "repeat,row,pool,class";
/// `class` is the label that fits see, with any noise.
void write_split(const Result& result, const ResultSamples& drawn, int repeat, std::FILE* file);

inline constexpr std::string_view kSamplesHeader = "repeat,sample,row";
/// A row stands once for each time that it is in the sample.
void write_sample_rows(const Result& result, const ResultSamples& drawn, int repeat, Stage stage,
                       const std::vector<Protocol>& protocols, std::FILE* file);

}  // namespace ordq
