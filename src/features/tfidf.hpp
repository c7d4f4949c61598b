#pragma once

#include <tsl/robin_map.h>

#include "core/record.hpp"
#include "core/sparse.hpp"
#include "features/tokeniser.hpp"

namespace ordq {

/// Turns texts into rows of TF-IDF values. Threads may share it.
class TfIdf {
 public:
  /// Learns the terms and their idf = 1 + ln((1 + texts) / (1 + texts with the term)).
  TfIdf(const Documents& texts, ItemsView training, const TextOptions& options);

  explicit TfIdf(const Record& state);
  [[nodiscard]] Record state() const;

  /// In byte order, which is that of the columns.
  [[nodiscard]] const Names& terms() const { return terms_; }
  [[nodiscard]] const std::vector<double>& idf() const { return idf_; }

  /// A term seen k times has (1 + ln k) idf, and then each row is scaled to length 1.
  [[nodiscard]] SparseRows encode(const Documents& texts, ItemsView rows) const;

 private:
  /// A term as the numbers of its tokens, from 1; a single token has 0 for its first.
  using Term = std::uint64_t;

  /// The table takes a hash's low bits, which must depend on both tokens.
  struct TermHash {
    std::size_t operator()(Term term) const { return term * 0x9e3779b97f4a7c15U >> 32U; }
  };

  Tokeniser tokeniser_;
  tsl::robin_map<std::string, std::uint32_t> tokens_;
  tsl::robin_map<Term, int, TermHash> columns_;
  Names terms_;
  std::vector<double> idf_;
};

}  // namespace ordq
