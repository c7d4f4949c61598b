#include "features/tokeniser.hpp"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <utf8proc.h>

#include <algorithm>

namespace ordq {
namespace {

bool is_word_character(std::int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
         (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO) || code == '_';
}

void scan_plain_words(std::string_view text, const Tokeniser::Visit& visit) {
  std::string token;
  int length = 0;
  bool ends_in_capital_sigma = false;
  const auto end_token = [&] {
    // The only lower-case mapping that depends on context: at the end of a word, σ is written ς.
    if (ends_in_capital_sigma) token.replace(token.size() - 2, 2, "ς");
    if (length >= 2) visit(token);
    token.clear();
    length = 0;
    ends_in_capital_sigma = false;
  };
  while (!text.empty()) {
    std::int32_t code = static_cast<unsigned char>(text.front());
    if (code >= 'a' && code <= 'z') {  // Most characters need no table.
      token += static_cast<char>(code);
      text.remove_prefix(1);
    } else if (code = pop_character(text); is_word_character(code)) {
      append_character(token, utf8proc_tolower(code));
    } else {
      end_token();
      continue;
    }
    ++length;
    ends_in_capital_sigma = code == U'Σ';
  }
  end_token();
}

void require_success(UErrorCode status) {
  if (status > U_ZERO_ERROR)
    throw std::runtime_error(std::string("ICU failed: ") + u_errorName(status));
}

/// Chinese, Japanese, Thai and the like, in which a line may break within a run of letters.
bool is_written_without_spaces(UChar32 code) {
  const int breaking = u_getIntPropertyValue(code, UCHAR_LINE_BREAK);
  return breaking == U_LB_IDEOGRAPHIC || breaking == U_LB_COMPLEX_CONTEXT ||
         breaking == U_LB_CONDITIONAL_JAPANESE_STARTER;
}

void visit_units(const icu::UnicodeString& token, const Tokeniser::Visit& visit) {
  std::string bytes;
  visit(token.toUTF8String(bytes));
}

void visit_segments(const icu::UnicodeString& run, const Tokeniser::Visit& visit) {
  thread_local const std::unique_ptr<icu::BreakIterator> breaks = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::BreakIterator> made(
        icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    require_success(status);
    return made;
  }();
  breaks->setText(run);
  for (int start = breaks->first(), end = 0; (end = breaks->next()) != icu::BreakIterator::DONE;
       start = end)
    visit_units(run.tempSubStringBetween(start, end), visit);
}

void scan_any_script(std::string_view bytes, const Tokeniser::Visit& visit) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  require_success(status);
  const icu::UnicodeString text = folding->normalize(icu::UnicodeString::fromUTF8(bytes), status);
  require_success(status);
  const auto is_regional = [&](int at) {
    return u_hasBinaryProperty(text.char32At(at), UCHAR_REGIONAL_INDICATOR) != 0;
  };
  for (int start = 0, end = 0; start < text.length(); start = end) {
    const UChar32 first = text.char32At(start);
    end = text.moveIndex32(start, 1);
    if (!is_word_character(first)) {
      const bool is_flag = is_regional(start) && is_regional(end);
      if (is_flag) end = text.moveIndex32(end, 1);
      if (is_flag || u_hasBinaryProperty(first, UCHAR_EXTENDED_PICTOGRAPHIC) != 0)
        visit_units(text.tempSubStringBetween(start, end), visit);
      continue;
    }
    bool is_unspaced = is_written_without_spaces(first);
    for (; end < text.length(); end = text.moveIndex32(end, 1)) {
      const UChar32 code = text.char32At(end);
      if (!is_word_character(code) && (U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_MC_MASK)) == 0)
        break;
      is_unspaced = is_unspaced || is_written_without_spaces(code);
    }
    const icu::UnicodeString run = text.tempSubStringBetween(start, end);
    if (is_unspaced) {
      visit_segments(run, visit);
    } else if (run.countChar32() > 1 || ublock_getCode(first) == UBLOCK_HANGUL_SYLLABLES) {
      visit_units(run, visit);
    }
  }
}

}  // namespace

void Tokeniser::scan(std::string_view text, const Visit& visit) const {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  (knows_scripts_ && !std::ranges::all_of(text, is_ascii) ? scan_any_script : scan_plain_words)(
      text, visit);
}

Names Tokeniser::tokens_of(std::string_view text) const {
  Names tokens;
  scan(text, [&](const std::string& token) { tokens.push_back(token); });
  return tokens;
}

}  // namespace ordq
