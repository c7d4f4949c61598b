#include "table/text_file.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"

namespace ordq {

TextFile::TextFile(std::string path, const std::string& encoding)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb"), gzclose) {
  if (!file_) {
    throw InputError("cannot open the file: " + system_error_text(), {.file = path_},
                     "check the path and its permissions");
  }
  constexpr std::size_t kFirstBytes = 1U << 15U;
  append(kFirstBytes);
  decoder_ = Decoder::of(path_, encoding, buffer_);
  if (decoder_) decoder_->decode(std::exchange(buffer_, {}), complete_, buffer_);
  // In growing steps, so that a small file does not pay for a large buffer.
  while (!complete_ && buffer_.size() < kPieceBytes) append(std::max(buffer_.size(), kFirstBytes));
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text().starts_with(kByteOrderMark)) consume(kByteOrderMark.size());
}

TextFile::TextFile(std::string path, Contents contents)
    : path_(std::move(path)),
      file_(nullptr, gzclose),
      buffer_(std::move(contents.text)),
      complete_(true) {}

double TextFile::share_consumed() const {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  if (error || size == 0 || !file_ || decoder_) return 1;
  const auto decoded = static_cast<double>(gztell(file_.get()));
  const double share_read = static_cast<double>(gzoffset(file_.get())) / static_cast<double>(size);
  return share_read * (1 - static_cast<double>(text().size()) / decoded);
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
  if (!decoder_) return;
  const std::string bytes = buffer_.substr(kept);
  buffer_.resize(kept);
  decoder_->decode(bytes, complete_, buffer_);
}

}  // namespace ordq
