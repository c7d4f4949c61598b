#pragma once

// What `estimate` and `unfold` print.

#include <cstdio>

#include "core/error.hpp"
#include "infer/interval.hpp"

namespace ordq {

/// `text`, `csv`, `json` and `lequa`.
Names share_formats();

/// `notices` are the warnings and notes that hold for all samples; only JSON has a place for them.
void write_shares(const std::string& format, const Names& classes,
                  const std::vector<SampleEstimate>& samples, const Names& notices,
                  std::FILE* file);

/// The samples' warnings as whole lines; of very many, the first few and a count.
Names warnings_of(const std::vector<SampleEstimate>& samples);

}  // namespace ordq
