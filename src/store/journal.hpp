#pragma once

#include "core/file.hpp"
#include "core/status.hpp"
#include "engine/result_store.hpp"

namespace ordq {

/// A store on disk that only grows. Each record has a checksum, so one that an interruption has
/// torn is found, and dropped with all that follows it.
class Journal final : public ResultStore {
 public:
  enum class Mode : std::uint8_t {
    kRead,
    kAppend,  ///< Creates the file if there is none.
    kReplace,
  };

  /// Throws InputError if the file is something else.
  Journal(const std::string& path, Mode mode);

  [[nodiscard]] State state(const Key& key) const override;
  [[nodiscard]] Artifact payload(const Key& key) const override;
  /// The entries then outlast the process; within seconds they also outlast the machine.
  void append(const std::vector<Entry>& entries) override;
  void sync();

  /// Appends a record that `last_payload` finds without reading the others.
  void append_last(const Key& key, Bytes payload);
  /// Empty unless the file ends with such a record of this key.
  static std::optional<Bytes> last_payload(const std::string& path, const Key& key);

  [[nodiscard]] std::int64_t dropped_bytes() const { return dropped_bytes_; }

 private:
  struct Location {
    std::int64_t offset;
    std::size_t size;
    bool failed;
  };

  void index_records();

  File file_;
  std::unordered_map<Key, Location> index_;
  std::int64_t end_ = 0;
  std::int64_t dropped_bytes_ = 0;
  Stopwatch since_sync_;
};

}  // namespace ordq
