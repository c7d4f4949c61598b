#include "data/text_file.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ordq {

TextFile::TextFile(std::string path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb"), gzclose) {
  if (!file_) {
    throw InputError("cannot open the file: " + system_error_text(), {.file = path_},
                     "check the path and its permissions");
  }
  // In growing steps, so that a small file does not pay for a large buffer.
  while (!complete_ && buffer_.size() < kPieceBytes)
    append(std::max<std::size_t>(buffer_.size(), 1U << 15U));
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text().starts_with(kByteOrderMark)) consume(kByteOrderMark.size());
}

void TextFile::read_more() {
  buffer_.erase(0, start_);
  start_ = 0;
  append(std::max(kPieceBytes, buffer_.size()));
}

void TextFile::append(std::size_t wanted) {
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + wanted);
  const int got = gzread(file_.get(), &buffer_[kept], static_cast<unsigned>(wanted));
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) {
    throw InputError("cannot read the file: " + system_error_text(), {.file = path_},
                     "check the path and its permissions");
  }
  if (code != Z_OK) {
    throw InputError("the compressed file is damaged or cut short", {.file = path_},
                     "download or compress it again");
  }
  buffer_.resize(kept + got);
  complete_ = static_cast<std::size_t>(got) < wanted;
}

}  // namespace ordq
