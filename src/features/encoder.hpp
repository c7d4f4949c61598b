#pragma once

#include "features/transformer.hpp"

namespace ordq {

/// Turns rows into features: those of each transformer that applies to the data, side by side.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Dataset& data, const Items& training_rows, const DataSpec& spec);

  explicit Encoder(const Record& state);
  [[nodiscard]] Record state() const;

  [[nodiscard]] std::optional<PretrainedEncoder> pretrained() const;
  /// Rows without the embeddings of a pretrained encoder get them here, on one thread.
  [[nodiscard]] FeatureRows encode(const Rows& rows, const Items& chosen) const;

  /// For each column of the features, dense and then sparse: a column's name, `name=category`, a
  /// term, or a sparse index. `features` are those of the data set.
  [[nodiscard]] Names column_names(const std::vector<Feature>& features) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    Record record = state();
    archive & record;
    if constexpr (Archive::is_loading::value) *this = Encoder(record);
  }

 private:
  std::vector<TransformerPtr> dense_;
  std::vector<TransformerPtr> sparse_;
};

/// All that an encoder depends on besides its rows: its options, and its transformers' revisions.
Key encoding_key(const DatasetInfo& data, const DataSpec& spec);

/// Throws InputError if the training rows have text, and no word is frequent enough to be a term.
void require_terms(const Dataset& data, const Items& training_rows, const TextOptions& terms,
                   const Places& places);

}  // namespace ordq
