// The tables of a job. Each reader notes its problems in the section.

#pragma once

#include "workflow/job/section.hpp"

namespace ordq {

DataSpec read_data(JobSection data);
SampleSpec read_samples(JobSection samples);
std::vector<ClassifierGrid> read_classifiers(JobSection all);
std::vector<MethodGrid> read_methods(JobSection all,
                                     const std::vector<ClassifierGrid>& classifiers);

}  // namespace ordq
