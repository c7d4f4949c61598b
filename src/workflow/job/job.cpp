#include "workflow/job/job.hpp"

#include <algorithm>

namespace ordq {

const Method& imported_method() {
  static const Method method{.name = "imported",
                             .label = "imported",
                             .help = "",
                             .model = features_of_pool,
                             .representation = posteriors,
                             .solver = nullptr,
                             .cost = 0};
  return method;
}

bool Job::uses(const ClassifierGrid& classifier) const {
  return std::ranges::any_of(methods, [&](const MethodGrid& method) {
    return std::ranges::count(method.classifiers, classifier.name) > 0;
  });
}

}  // namespace ordq
