#pragma once

// What `estimate` and `unfold` print.

#include <cstdio>

#include "apply/interval.hpp"

namespace ordq {

/// `text`, `csv`, `json` and `lequa`.
Names share_formats();

void write_shares(const std::string& format, const Names& classes,
                  const std::vector<SampleEstimate>& samples, std::FILE* file);

/// The samples' warnings as whole lines; of very many, the first few and a count.
Notices warnings_of(const std::vector<SampleEstimate>& samples);

}  // namespace ordq
