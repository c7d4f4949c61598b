#include "workflow/spool.hpp"

#include <utility>

namespace ordq {

Spool::Spool(const std::string& path) : file_(File::Nameless{path}) {}

void Spool::put(Stage stage, int sample, const Bytes& bytes) {
  std::unique_lock lock(mutex_);
  const std::int64_t offset = std::exchange(end_, end_ + std::ssize(bytes));
  extents_[stage][sample] = {.offset = offset, .bytes = bytes.size()};
  lock.unlock();
  file_.write(offset, bytes);
}

Bytes Spool::get(Stage stage, int sample) const {
  const std::scoped_lock lock(mutex_);
  const Extent& extent = extents_[stage].at(sample);
  return file_.read(extent.offset, extent.bytes);
}

}  // namespace ordq
