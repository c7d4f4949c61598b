#pragma once

#include <unordered_map>

#include "core/key.hpp"
#include "core/record.hpp"

namespace ordq {

/// The outcome of one piece of work.
struct Entry {
  Key key{};
  bool failed = false;
  Bytes payload{};  ///< A packed Record, or the cause of the failure.

  /// Runs `work` unless the entry has failed already, and notes what it throws.
  template <class Work>
  void attempt(const Work& work) {
    if (failed) return;
    try {
      work();
      return;
    } catch (const std::bad_alloc&) {
      payload = "out of memory";
    } catch (const std::exception& error) {
      payload = error.what();
    }
    failed = true;
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & key & failed & payload;
  }
};

/// Finished work, by key. A later entry replaces an earlier one.
class Ledger {
 public:
  enum class State : std::uint8_t { kMissing, kFailed, kDone };

  virtual ~Ledger() = default;
  [[nodiscard]] virtual State state(const Key& key) const = 0;
  [[nodiscard]] virtual Bytes payload(const Key& key) const = 0;
  virtual void append(const std::vector<Entry>& entries) = 0;
};

class MemoryLedger final : public Ledger {
 public:
  [[nodiscard]] State state(const Key& key) const override {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return State::kMissing;
    return found->second.failed ? State::kFailed : State::kDone;
  }
  [[nodiscard]] Bytes payload(const Key& key) const override { return entries_.at(key).payload; }
  void append(const std::vector<Entry>& entries) override {
    for (const Entry& entry : entries) entries_[entry.key] = entry;
  }

 private:
  std::unordered_map<Key, Entry> entries_;
};

}  // namespace ordq
