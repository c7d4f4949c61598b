#pragma once

#include <unordered_map>

#include "engine/bundle.hpp"

namespace ordq {

/// Runs the bundles of one rank, and holds the artifacts that the scheduler tells it to.
class Executor {
 public:
  /// One thread calls this, in the order in which the bundles were made. Any thread may call the
  /// result, which does the work and does not throw.
  std::function<BundleReport()> accept(Bundle bundle);

 private:
  BundleReport run(const Bundle& bundle, Inputs inputs);

  std::mutex mutex_;
  std::unordered_map<Key, Artifact> held_;
};

}  // namespace ordq
