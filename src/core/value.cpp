#include "core/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ordq {

std::string to_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string to_literal(const std::vector<Value>& values) {
  std::vector<std::string> texts;
  for (const Value& value : values) {
    const auto* word = std::get_if<std::string>(&value);
    texts.push_back(word != nullptr ? fmt::format("{:?}", *word) : to_text(value));
  }
  return texts.size() == 1 ? texts.front() : fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace ordq
