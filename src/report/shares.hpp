#pragma once

// What `estimate` and `unfold` print.

#include <cstdio>

#include "core/error.hpp"
#include "infer/findings.hpp"

namespace ordq {

/// `text`, `csv`, `json` and `lequa`.
Names share_formats();

/// What a command adds to each sample. All samples have the same columns.
struct SampleExtras {
  std::vector<std::pair<std::string, Vector>> columns{};  ///< Each has a number for each class.
  std::string json_keys{};                                ///< Each comes after a comma.
};

/// `[0.1, 0.9]`, and `null` for no numbers.
std::string json_list(const Vector& numbers);

/// `notices` are the warnings and notes that hold for all samples; only JSON has a place for them.
void write_findings(const std::string& format, const Findings& findings, const Notices& notices,
                    std::FILE* file, std::vector<SampleExtras> extras = {});

/// As CSV, in the columns `sample,draw,class,share`.
void write_draws(const Findings& findings, int count, std::FILE* file);

/// The samples' warnings; of very many, the first few and a count.
Notices warnings_of(const std::vector<SampleEstimate>& samples,
                    std::string_view hint = "; `--format json` lists them all");

}  // namespace ordq
