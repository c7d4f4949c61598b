#include "table/formats/lines.hpp"

#include <fmt/format.h>

namespace ordq {

Lines::Lines(const FileRequest& request)
    : file_(request.path, request.csv.encoding), place_{.file = request.path} {
  constexpr auto kNone = std::string_view::npos;
  if (file_.text().find('\n') == kNone && file_.text().find('\r') != kNone) ending_ = '\r';
}

bool Lines::next() {
  do {
    ++place_.line;
    std::size_t end = 0;
    while (end = file_.text().find(ending_), end == std::string_view::npos && !file_.complete() &&
                                                 file_.text().size() <= kMostRecordBytes)
      file_.read_more();
    if (std::min(end, file_.text().size()) > kMostRecordBytes)
      refuse(fmt::format("the line is longer than {} MiB", kMostRecordBytes >> 20U),
             "give each item a line of its own");
    if (file_.text().empty()) return false;
    ended_ = end != std::string_view::npos;
    line_ = file_.text().substr(0, end);
    file_.consume(line_.size() + (ended_ ? 1 : 0));
    if (line_.ends_with('\r')) line_.remove_suffix(1);
  } while (trim(line_).empty());
  if (line_.find('\0') != std::string_view::npos)
    refuse("the file is not UTF-8 text", name_the_encoding() + clause("; and check ", "format"));
  return true;
}

void Lines::refuse(Message cause, Message fix) const {
  throw InputError(std::move(cause), place_, std::move(fix));
}

void Lines::require_ending() const {
  if (!ended_)
    refuse("the file ends within a line, so it may be cut short",
           "copy it again, or if it is whole, add a line break");
}

}  // namespace ordq
