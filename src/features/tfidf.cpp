#include "features/tfidf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <cmath>

namespace ordq {
namespace {

constexpr unsigned kTokenBits = 32;

}  // namespace

TfIdf::TfIdf(const Documents& texts, ItemsView training, const TextOptions& options)
    : tokeniser_(options.tokens) {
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
    tokeniser_.scan(texts[row], [&](const std::string& token) {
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

TfIdf::TfIdf(const Record& state)
    : tokeniser_(state.has("tokens") ? state.text("tokens") : kPlainWords),
      idf_(state.reals("idf")) {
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
  if (tokeniser_.knows_scripts()) state.set("tokens", std::string(kAnyScript));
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
    tokeniser_.scan(texts[row], [&](const std::string& token) {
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
