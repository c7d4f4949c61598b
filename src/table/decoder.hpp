#pragma once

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

}  // namespace ordq
