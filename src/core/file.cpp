#include "core/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace ordq {

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("open");
}

File::File(const Nameless& nameless)
    : path_(nameless.stem + ".XXXXXX"), descriptor_(mkostemp(path_.data(), O_CLOEXEC)) {
  if (descriptor_ < 0) fail("open");
  unlink(path_.c_str());
}

File::~File() { close(descriptor_); }

void File::fail(std::string_view action) const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(),
                          fmt::format("cannot {} {}", action, path_));
}

std::int64_t File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

std::string File::read(std::int64_t offset, std::size_t bytes) const {
  std::string text(bytes, '\0');
  std::size_t done = 0;
  while (done < bytes) {
    const ssize_t got =
        pread(descriptor_, &text[done], bytes - done, offset + static_cast<off_t>(done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail("read");
    done += std::max<ssize_t>(got, 0);
  }
  text.resize(done);
  return text;
}

void File::write(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (put < 0 && errno != EINTR) fail("write");
    bytes.remove_prefix(std::max<ssize_t>(put, 0));
    offset += std::max<ssize_t>(put, 0);
  }
}

void File::truncate(std::int64_t size) const {
  if (ftruncate(descriptor_, size) != 0) fail("write");
}

void File::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");  // EINVAL: it cannot be synced.
}

void replace_file(const std::string& path, std::string_view bytes) {
  const std::string temporary = path + ".partial";
  try {
    const File file(temporary, O_WRONLY | O_CREAT | O_TRUNC);
    file.write(0, bytes);
    file.sync();
    std::filesystem::rename(temporary, path);
  } catch (const std::system_error&) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace ordq
