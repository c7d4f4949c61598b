#pragma once

#include "data/data_spec.hpp"

namespace ordq {

/// Divides texts into lower-cased tokens. Threads may share it.
///
/// Plain words are the runs of two or more letters, digits and underscores. The rule for any script
/// gives the same for ASCII. It also normalises the text, keeps combining marks within words,
/// segments scripts without spaces by ICU's dictionaries, and takes each emoji for a token.
class Tokeniser {
 public:
  using Visit = std::function<void(const std::string& token)>;

  explicit Tokeniser(std::string_view rule) : knows_scripts_(rule == kAnyScript) {}

  [[nodiscard]] bool knows_scripts() const { return knows_scripts_; }
  void scan(std::string_view text, const Visit& visit) const;
  [[nodiscard]] Names tokens_of(std::string_view text) const;

 private:
  bool knows_scripts_;
};

}  // namespace ordq
