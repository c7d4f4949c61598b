#pragma once

#include <mutex>

#include "core/file.hpp"
#include "core/record.hpp"
#include "workflow/stage.hpp"

namespace ordq {

/// The samples of a run, packed for travel, in a nameless file beside `path`. Threads may share it.
class Spool {
 public:
  explicit Spool(const std::string& path);

  void put(Stage stage, int sample, const Bytes& bytes);
  [[nodiscard]] Bytes get(Stage stage, int sample) const;

 private:
  struct Extent {
    std::int64_t offset;
    std::size_t bytes;
  };

  File file_;
  mutable std::mutex mutex_;
  ByStage<std::map<int, Extent>> extents_;
  std::int64_t end_ = 0;
};

}  // namespace ordq
