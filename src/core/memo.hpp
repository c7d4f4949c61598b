#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>

namespace ordq {

/// A value that is made when first needed. Threads may share it: one makes it, the others wait.
template <class Value>
class Lazy {
 public:
  template <class Make>
  const Value& get(const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_.reset(new Value(make()));  // NOLINT(modernize-make-unique): no move needed
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const Value> value_;
};

/// Lazy values by name. Past its capacity it evicts the least recently used one.
template <class Name, class Value>
class Memo {
 public:
  explicit Memo(std::size_t capacity = std::numeric_limits<std::size_t>::max())
      : capacity_(capacity) {}

  template <class Make>
  std::shared_ptr<const Value> get(const Name& name, const Make& make) const {
    const std::shared_ptr<Lazy<Value>> lazy = entry(name);
    return {lazy, &lazy->get(make)};
  }

 private:
  struct Entry {
    std::shared_ptr<Lazy<Value>> lazy = std::make_shared<Lazy<Value>>();
    std::uint64_t last_use = 0;
  };

  std::shared_ptr<Lazy<Value>> entry(const Name& name) const {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= capacity_ && !entries_.contains(name)) {
      entries_.erase(std::ranges::min_element(
          entries_, {}, [](const auto& named) { return named.second.last_use; }));
    }
    Entry& found = entries_[name];
    found.last_use = ++uses_;
    return found.lazy;
  }

  std::size_t capacity_;
  mutable std::mutex mutex_;
  mutable std::map<Name, Entry> entries_;
  mutable std::uint64_t uses_ = 0;
};

}  // namespace ordq
