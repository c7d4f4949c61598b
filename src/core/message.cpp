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

std::vector<std::string> texts_of(const Notices& notices, const Wording& wording) {
  std::vector<std::string> texts;
  texts.reserve(notices.size());
  for (const Message& notice : notices) texts.push_back(notice.text(wording));
  return texts;
}

}  // namespace ordq
