#include "core/message.hpp"

#include <fmt/format.h>

namespace ordq {

std::optional<std::string> as_job_key(const OptionRef& option) {
  if (option.values.empty()) return fmt::format("`{}`", option.key);
  return fmt::format("`{} = {}`", option.key, to_literal(option.values));
}

std::string Message::text(const Wording& wording) const {
  std::string text;
  for (const auto& part : parts_) {
    const auto* named = std::get_if<OptionRef>(&part);
    if (named == nullptr) {
      text += std::get<std::string>(part);
    } else if (const std::optional<std::string> worded = wording(*named)) {
      text += named->before + *worded + named->after;
    }
  }
  return text;
}

std::string Notice::line(const Wording& wording) const {
  return (is_warning() ? "warning: " : "note: ") + message.text(wording);
}

Notice note(Message message) { return {Notice::Severity::kNote, std::move(message)}; }
Notice omission(Message message) { return {Notice::Severity::kOmission, std::move(message)}; }
Notice warning(Message message) { return {Notice::Severity::kWarning, std::move(message)}; }

Notices worded(Notices notices, const Wording& wording) {
  for (Notice& notice : notices) notice.message = notice.message.text(wording);
  return notices;
}

std::vector<std::string> lines_of(const Notices& notices, const Wording& wording) {
  std::vector<std::string> lines;
  lines.reserve(notices.size());
  for (const Notice& notice : notices) lines.push_back(notice.line(wording));
  return lines;
}

}  // namespace ordq
