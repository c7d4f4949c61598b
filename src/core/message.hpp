#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "core/value.hpp"

namespace ordq {

/// An option that a message names, by its key in a job. Each front end has its own word for it.
struct OptionRef {
  std::string key;
  std::vector<Value> values{};  ///< What it should be set to, if the message says so.
  /// Text that is left out together with the option, where a front end does not have it.
  std::string before{};
  std::string after{};
};

/// How a front end writes an option, such as `--no-header`; nothing if it has no such option.
using Wording = std::function<std::optional<std::string>(const OptionRef& option)>;

/// `header = false`.
std::optional<std::string> as_job_key(const OptionRef& option);

/// Text for the user, in which options stand as references. `+` joins its parts.
class Message {
 public:
  Message() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Message(std::string text) : parts_{std::move(text)} {}
  Message(const char* text) : Message(std::string(text)) {}
  Message(OptionRef option) : parts_{std::move(option)} {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] std::string text(const Wording& wording = as_job_key) const;

  friend Message operator+(Message first, const Message& second) {
    first.parts_.insert(first.parts_.end(), second.parts_.begin(), second.parts_.end());
    return first;
  }

 private:
  std::vector<std::variant<std::string, OptionRef>> parts_;
};

inline Message option(std::string key, std::vector<Value> values = {}) {
  return OptionRef{.key = std::move(key), .values = std::move(values)};
}

/// A clause that ends in an option, and is left out where the front end lacks that.
inline Message clause(std::string before, std::string key, std::vector<Value> values = {}) {
  return OptionRef{.key = std::move(key), .values = std::move(values), .before = std::move(before)};
}

/// What the user should know although the work goes on.
struct Notice {
  enum class Severity : std::uint8_t {
    kNote,
    kOmission,  ///< Part of the input is left out. It prints as a note, and Python warns of it.
    kWarning,
  };
  Severity severity = Severity::kNote;
  Message message{};

  [[nodiscard]] bool is_warning() const { return severity == Severity::kWarning; }
  /// The message after `note:` or `warning:`.
  [[nodiscard]] std::string line(const Wording& wording = as_job_key) const;
};
using Notices = std::vector<Notice>;

Notice note(Message message);
Notice omission(Message message);
Notice warning(Message message);

/// The notices with their options spelt out, for code that does not know the front end.
Notices worded(Notices notices, const Wording& wording);
std::vector<std::string> lines_of(const Notices& notices, const Wording& wording = as_job_key);

}  // namespace ordq
