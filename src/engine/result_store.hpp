#pragma once

#include <unordered_map>

#include "engine/artifact.hpp"

namespace ordq {

struct Entry {
  Key key{};
  bool failed = false;
  Artifact payload{};  ///< A task's result, or as bytes the cause of its failure.
};

/// Finished work, by key. A later entry replaces an earlier one.
class ResultStore {
 public:
  enum class State : std::uint8_t { kMissing, kFailed, kDone };

  virtual ~ResultStore() = default;
  [[nodiscard]] virtual State state(const Key& key) const = 0;
  [[nodiscard]] virtual Artifact payload(const Key& key) const = 0;
  virtual void append(const std::vector<Entry>& entries) = 0;
};

class MemoryStore final : public ResultStore {
 public:
  [[nodiscard]] State state(const Key& key) const override {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return State::kMissing;
    return found->second.failed ? State::kFailed : State::kDone;
  }
  [[nodiscard]] Artifact payload(const Key& key) const override { return entries_.at(key).payload; }
  void append(const std::vector<Entry>& entries) override {
    for (const Entry& entry : entries) entries_[entry.key] = entry;
  }

 private:
  std::unordered_map<Key, Entry> entries_;
};

}  // namespace ordq
