#include "store/journal.hpp"

#include <fcntl.h>

#include <cstring>
#include <filesystem>

#include "core/error.hpp"

namespace ordq {
namespace {

constexpr std::string_view kSignature = "ordq journal 1\n";
constexpr double kSecondsBetweenSyncs = 5;

/// Precedes each payload.
struct Header {
  Key key;
  std::uint64_t size = 0;
  std::uint64_t failed = 0;
  std::uint64_t checksum = 0;
};
constexpr auto kHeaderSize = static_cast<std::int64_t>(sizeof(Header));

std::uint64_t checksum_of(const Header& header, std::string_view payload) {
  return header.key.with(header.failed, payload).low;
}

int flags_of(Journal::Mode mode) {
  if (mode == Journal::Mode::kRead) return O_RDONLY;
  return O_RDWR | O_CREAT | (mode == Journal::Mode::kReplace ? O_TRUNC : 0);
}

}  // namespace

Journal::Journal(const std::string& path, Mode mode) : file_(path, flags_of(mode)) {
  const std::string signature = file_.read(0, kSignature.size());
  if (!kSignature.starts_with(signature)) {
    throw InputError("this is not a journal that this ordq can read", {.file = path},
                     "move it away, choose another output, or replace it with `--overwrite`");
  }
  index_records();
  if (mode == Mode::kRead) return;
  if (signature != kSignature) file_.write(0, kSignature);
  if (dropped_bytes_ > 0) file_.truncate(end_);
}

void Journal::index_records() {
  const std::int64_t size = file_.size();
  // One read brings a payload and the next header.
  std::string bytes = file_.read(end_ = std::ssize(kSignature), sizeof(Header));
  while (bytes.size() == sizeof(Header)) {
    Header header;
    std::memcpy(&header, bytes.data(), sizeof header);
    const std::int64_t offset = end_ + kHeaderSize;
    if (std::cmp_greater(header.size, size - offset)) break;
    bytes = file_.read(offset, header.size + sizeof(Header));
    if (header.checksum != checksum_of(header, std::string_view(bytes).substr(0, header.size)))
      break;
    index_[header.key] = {.offset = offset, .size = header.size, .failed = header.failed != 0};
    end_ = offset + static_cast<std::int64_t>(header.size);
    bytes.erase(0, header.size);
  }
  dropped_bytes_ = std::max<std::int64_t>(size - end_, 0);
}

ResultStore::State Journal::state(const Key& key) const {
  const auto found = index_.find(key);
  if (found == index_.end()) return State::kMissing;
  return found->second.failed ? State::kFailed : State::kDone;
}

Artifact Journal::payload(const Key& key) const {
  const Location& location = index_.at(key);
  Bytes bytes = file_.read(location.offset, location.size);
  if (bytes.size() != location.size)
    throw std::runtime_error("the journal was cut short while in use");
  return Artifact::of_bytes(std::move(bytes));
}

void Journal::append(const std::vector<Entry>& entries) {
  // Small records are gathered into one write, and a large payload is not copied.
  constexpr std::size_t kMostGatheredBytes = 1 << 20;
  std::int64_t end = end_;
  const auto write = [&](std::string_view bytes) {
    file_.write(std::exchange(end, end + std::ssize(bytes)), bytes);
  };
  Bytes gathered;
  std::vector<Location> locations;
  for (const Entry& entry : entries) {
    const SharedBytes payload = entry.payload.bytes();
    Header header{.key = entry.key, .size = payload->size(), .failed = entry.failed ? 1U : 0U};
    header.checksum = checksum_of(header, *payload);
    gathered.append(reinterpret_cast<const char*>(&header), sizeof header);
    locations.push_back(
        {.offset = end + std::ssize(gathered), .size = payload->size(), .failed = entry.failed});
    if (payload->size() <= kMostGatheredBytes) {
      gathered += *payload;
    } else {
      write(std::exchange(gathered, {}));
      write(*payload);
    }
  }
  write(gathered);
  end_ = end;
  for (std::size_t i = 0; i < entries.size(); ++i) index_[entries[i].key] = locations[i];
  if (since_sync_.seconds() > kSecondsBetweenSyncs) sync();
}

void Journal::append_last(const Key& key, Bytes payload) {
  const std::int64_t start = end_;
  payload.append(reinterpret_cast<const char*>(&start), sizeof start);
  append({{.key = key, .payload = Artifact::of_bytes(std::move(payload))}});
}

std::optional<Bytes> Journal::last_payload(const std::string& path, const Key& key) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
  const File file(path, O_RDONLY);
  const std::int64_t size = file.size();
  std::int64_t start = 0;
  Header header;
  const auto read_into = [&](auto& object, std::int64_t at) {
    return at >= 0 && at <= size - std::int64_t{sizeof object} &&
           file.read(at, sizeof object).copy(reinterpret_cast<char*>(&object), sizeof object) > 0;
  };
  if (!read_into(start, size - std::int64_t{sizeof start}) || !read_into(header, start) ||
      header.key != key || std::cmp_not_equal(header.size, size - start - kHeaderSize))
    return {};
  const Bytes payload = file.read(start + kHeaderSize, header.size);
  if (header.checksum != checksum_of(header, payload)) return {};
  return payload.substr(0, payload.size() - sizeof start);
}

void Journal::sync() {
  file_.sync();
  since_sync_.lap();
}

}  // namespace ordq
