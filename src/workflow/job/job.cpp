#include "workflow/job/job.hpp"

#include <algorithm>

namespace ordq {

bool Job::uses(const ClassifierGrid& classifier) const {
  return std::ranges::any_of(methods, [&](const MethodGrid& method) {
    return std::ranges::count(method.classifiers, classifier.name) > 0;
  });
}

}  // namespace ordq
