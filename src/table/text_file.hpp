#pragma once

#include <zlib.h>

#include <memory>
#include <string>
#include <string_view>

#include "core/error.hpp"

struct UConverter;

namespace ordq {

/// Turns a file's bytes into UTF-8, piece by piece. It throws InputError with file and line.
class Decoder {
 public:
  /// A byte order mark at the file's `start` decides, and otherwise `encoding`. Null for UTF-8.
  static std::unique_ptr<Decoder> of(const std::string& file, const std::string& encoding,
                                     std::string_view start);
  Decoder(std::string file, const std::string& encoding);

  /// Appends to `text`. A character may span two pieces.
  void decode(std::string_view bytes, bool is_last, std::string& text);

 private:
  Place place_;
  std::string encoding_;
  std::shared_ptr<UConverter> converter_;
  std::u16string waiting_;  ///< Half of a surrogate pair, between two calls.
};

/// The fix for bytes that are not text in the character set that was assumed.
Message name_the_encoding();

/// A file, gzipped or plain, that is read piece by piece. Throws InputError if it cannot be read.
class TextFile {
 public:
  /// Without an `encoding` or a byte order mark, the bytes stay as they are.
  explicit TextFile(std::string path, const std::string& encoding = "");
  /// The text that another reader has made of the file.
  struct Contents {
    std::string text;
  };
  TextFile(std::string path, Contents contents);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The text that is read but not yet consumed, without a byte order mark. A NUL follows it.
  [[nodiscard]] std::string_view text() const { return std::string_view(buffer_).substr(start_); }
  /// Whether `text` reaches to the end of the file.
  [[nodiscard]] bool complete() const { return complete_; }
  /// The share of the file that is consumed: a guess if it is gzipped, and 1 if its size is
  /// unknown.
  [[nodiscard]] double share_consumed() const;

  void consume(std::size_t bytes) { start_ += bytes; }
  /// Lengthens `text`; earlier views of it end.
  void read_more();

 private:
  static constexpr std::size_t kPieceBytes = std::size_t{1} << 21U;

  void append(std::size_t wanted);

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<Decoder> decoder_;
  std::string buffer_;
  std::size_t start_ = 0;
  bool complete_ = false;
};

}  // namespace ordq
