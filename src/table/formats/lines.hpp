#pragma once

#include "table/formats/reader.hpp"

namespace ordq {

/// The lines of a text file, gzipped or plain. They end in LF or CRLF; a lone CR is text, unless
/// the start of the file has no LF.
class Lines {
 public:
  explicit Lines(const FileRequest& request);

  /// Moves to the next line that is not blank; false at the end of the file.
  bool next();
  /// Without its ending. It is valid until `next`.
  [[nodiscard]] std::string_view text() const { return line_; }
  [[nodiscard]] const Place& place() const { return place_; }
  /// False for a last line that has no ending, and so may be cut short.
  [[nodiscard]] bool ended() const { return ended_; }

  /// Throws InputError at this line.
  [[noreturn]] void refuse(Message cause, Message fix) const;
  /// Throws if the line has no ending.
  void require_ending() const;

 private:
  TextFile file_;
  char ending_ = '\n';
  Place place_;
  std::string_view line_;
  bool ended_ = true;
};

}  // namespace ordq
