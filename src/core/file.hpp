#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ordq {

/// An open file. Each call throws std::system_error, with the path, if it fails.
class File {
 public:
  /// `flags` are those of open(2).
  File(std::string path, int flags);
  /// A new file that loses its name at once, so that it vanishes however the process ends.
  struct Nameless {
    std::string stem;
  };
  explicit File(const Nameless& nameless);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] std::int64_t size() const;
  /// Fewer bytes if the file ends first.
  [[nodiscard]] std::string read(std::int64_t offset, std::size_t bytes) const;
  void write(std::int64_t offset, std::string_view bytes) const;
  void truncate(std::int64_t size) const;
  /// Waits until what was written is on the disk.
  void sync() const;

 private:
  [[noreturn]] void fail(std::string_view action) const;

  std::string path_;
  int descriptor_;
};

/// Writes under a temporary name, syncs and renames, so that an earlier file is never damaged.
void replace_file(const std::string& path, std::string_view bytes);

}  // namespace ordq
