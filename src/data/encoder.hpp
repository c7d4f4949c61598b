#pragma once

#include <unordered_map>

#include "data/dataset.hpp"

namespace ordq {

/// Turns rows into features, by what it has learnt from the training rows alone.
/// A number is standardised if asked, and a missing one is the training mean. A category is
/// one-hot; a missing one, or one that training did not see, is all zeros. Text becomes TF-IDF.
class Encoder {
 public:
  Encoder(const Dataset& data, const Items& training_rows, const DataSpec& spec);

  explicit Encoder(const Record& state);
  [[nodiscard]] Record state() const;

  [[nodiscard]] FeatureRows encode(const Rows& rows, const Items& chosen) const;

  /// For each column of the features, dense and then sparse: a column's name, `name=category`, a
  /// term, or a sparse index. `features` are those of the data set.
  [[nodiscard]] Names column_names(const std::vector<Feature>& features) const;

 private:
  struct Rule {
    Index first_column = 0;
    double mean = 0;
    double shift = 0;
    double scale = 1;
    Labels category_columns{};  ///< Counted from `first_column`; -1 if unseen.
  };

  [[nodiscard]] SparseRows known_entries(const SparseRows& sparse, const Items& chosen) const;

  std::vector<Rule> rules_;
  Index width_ = 0;
  std::optional<TfIdf> tfidf_;
  /// Of the indices that training has, which may be far apart.
  std::unordered_map<int, int> sparse_columns_;
};

/// Throws InputError if the training rows have text, and no word is frequent enough to be a term.
void require_terms(const Dataset& data, const Items& training_rows, const TextOptions& terms,
                   const Places& places);

}  // namespace ordq
