#include "store/journal.hpp"

#include <fcntl.h>

#include <cstring>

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
  constexpr auto kHeaderSize = static_cast<std::int64_t>(sizeof(Header));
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

Ledger::State Journal::state(const Key& key) const {
  const auto found = index_.find(key);
  if (found == index_.end()) return State::kMissing;
  return found->second.failed ? State::kFailed : State::kDone;
}

Bytes Journal::payload(const Key& key) const {
  const Location& location = index_.at(key);
  Bytes bytes = file_.read(location.offset, location.size);
  if (bytes.size() != location.size)
    throw std::runtime_error("the journal was cut short while in use");
  return bytes;
}

void Journal::append(const std::vector<Entry>& entries) {
  Bytes records;
  for (const Entry& entry : entries) {
    Header header{.key = entry.key, .size = entry.payload.size(), .failed = entry.failed ? 1U : 0U};
    header.checksum = checksum_of(header, entry.payload);
    records.append(reinterpret_cast<const char*>(&header), sizeof header).append(entry.payload);
  }
  file_.write(end_, records);
  for (const Entry& entry : entries) {
    end_ += static_cast<std::int64_t>(sizeof(Header));
    index_[entry.key] = {.offset = end_, .size = entry.payload.size(), .failed = entry.failed};
    end_ += std::ssize(entry.payload);
  }
  if (since_sync_.seconds() > kSecondsBetweenSyncs) sync();
}

void Journal::sync() {
  file_.sync();
  since_sync_.lap();
}

}  // namespace ordq
