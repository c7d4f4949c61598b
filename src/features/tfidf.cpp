#include "features/tfidf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>

#include <cmath>

namespace ordq {
namespace {

constexpr unsigned kTokenBits = 32;

bool is_word_character(std::int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
         (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO) || code == '_';
}

/// Calls `visit` with each token.
template <class Visit>
void scan_tokens(std::string_view text, const Visit& visit) {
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

}  // namespace

Names tokens_of(std::string_view text) {
  Names tokens;
  scan_tokens(text, [&](const std::string& token) { tokens.push_back(token); });
  return tokens;
}

TfIdf::TfIdf(const Documents& texts, ItemsView training, const TextOptions& options) {
  struct Use {
    int texts = 0;
    int last_text = -1;
  };
  tsl::robin_map<Term, Use, TermHash> uses;
  Names spellings(1);
  for (const int row : training) {
    const auto count = [&](Term term) {
      Use& use = uses[term];
      use.texts += std::exchange(use.last_text, row) == row ? 0 : 1;
    };
    Term previous = 0;
    scan_tokens(texts[row], [&](const std::string& token) {
      const auto [entry, is_new] = tokens_.try_emplace(token, spellings.size());
      if (is_new) spellings.push_back(token);
      count(entry->second);
      if (previous != 0 && options.ngrams > 1) count(previous << kTokenBits | entry->second);
      previous = entry->second;
    });
  }

  std::vector<std::pair<std::string, Term>> kept;
  for (const auto& [term, use] : uses) {
    if (use.texts < options.min_df) continue;
    const std::string& first = spellings[term >> kTokenBits];
    const std::string& last = spellings[static_cast<std::uint32_t>(term)];
    kept.emplace_back(first.empty() ? last : std::string(first).append(" ").append(last), term);
  }
  std::ranges::sort(kept);
  for (auto& [spelling, term] : kept) {
    columns_.emplace(term, count_of(terms_));
    terms_.push_back(std::move(spelling));
    idf_.push_back(1 + std::log((1.0 + count_of(training)) / (1 + uses[term].texts)));
  }
  // No kept pair can hold a token that is too rare itself.
  for (auto token = tokens_.begin(); token != tokens_.end();)
    token = columns_.contains(token->second) ? std::next(token) : tokens_.erase(token);
}

TfIdf::TfIdf(const Record& state) : idf_(state.reals("idf")) {
  terms_.reserve(idf_.size());
  for (std::string_view rest = state.text("terms"); !rest.empty();)
    terms_.emplace_back(pop_line(rest));
  const auto number = [&](const std::string& token) -> Term {
    return tokens_.try_emplace(token, tokens_.size() + 1).first->second;
  };
  columns_.reserve(terms_.size());
  for (const std::string& term : terms_) {
    const std::size_t space = term.find(' ');
    const Term first = space == std::string::npos ? 0 : number(term.substr(0, space));
    columns_.emplace(first << kTokenBits | number(term.substr(space + 1)), count_of(columns_));
  }
}

Record TfIdf::state() const {
  Record state;
  state.set("terms",
            fmt::format("{}", fmt::join(terms_, "\n")));  // HDF5 reads many small texts slowly.
  state.set("idf", idf_);
  return state;
}

SparseRows TfIdf::encode(const Documents& texts, ItemsView rows) const {
  SparseRows encoded{.width = count_of(terms_)};
  Items found;
  for (const int row : rows) {
    found.clear();
    const auto find = [&](Term term) {
      if (const auto entry = columns_.find(term); entry != columns_.end())
        found.push_back(entry->second);
    };
    Term previous = 0;
    scan_tokens(texts[row], [&](const std::string& token) {
      const auto entry = tokens_.find(token);
      const Term current = entry == tokens_.end() ? 0 : entry->second;
      if (current != 0) find(current);
      if (current != 0 && previous != 0) find(previous << kTokenBits | current);
      previous = current;
    });
    std::ranges::sort(found);
    double squares = 0;
    for (auto first = found.begin(), end = first; first != found.end(); first = end) {
      end = std::find_if(first, found.end(), [&](int column) { return column != *first; });
      encoded.add(*first, (1 + std::log(end - first)) * idf_[*first]);
      squares += encoded.values.back() * encoded.values.back();
    }
    for (double& value : std::span(encoded.values).subspan(encoded.starts.back()))
      value /= std::sqrt(squares);
    encoded.end_row();
  }
  return encoded;
}

}  // namespace ordq
