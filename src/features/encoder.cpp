#include "features/encoder.hpp"

#include <fmt/format.h>

#include <set>

#include "features/tfidf.hpp"

namespace ordq {

Registry<TransformerKind>& all_transformers() {
  static Registry<TransformerKind> all{transformers::columns(), transformers::embedding(),
                                       transformers::sparse_indices(), transformers::tfidf()};
  return all;
}

Encoder::Encoder(const Dataset& data, const Items& training_rows, const DataSpec& spec) {
  for (const TransformerKind& kind : all_transformers()) {
    if (kind.applies(data.info, spec))
      (kind.sparse ? sparse_ : dense_).push_back(kind.fit(data, training_rows, spec));
  }
}

Encoder::Encoder(const Record& state) {
  for (const TransformerKind& kind : all_transformers()) {
    if (TransformerPtr restored = kind.restore(state))
      (kind.sparse ? sparse_ : dense_).push_back(std::move(restored));
  }
}

Record Encoder::state() const {
  Record state;
  for (const TransformerPtr& transformer : dense_) transformer->save(state);
  for (const TransformerPtr& transformer : sparse_) transformer->save(state);
  return state;
}

std::optional<PretrainedEncoder> Encoder::pretrained() const {
  Record state;
  for (const TransformerPtr& transformer : dense_) transformer->save(state);
  return transformers::pretrained_in(state);
}

FeatureRows Encoder::encode(const Rows& rows, const Items& chosen) const {
  FeatureRows all;
  for (const TransformerPtr& transformer : dense_) {
    Matrix own = transformer->transform(rows, chosen).dense;
    all.dense = all.dense.cols() == 0 ? std::move(own) : side_by_side(all.dense, own);
  }
  for (const TransformerPtr& transformer : sparse_) {
    SparseRows own = transformer->transform(rows, chosen).sparse;
    all.sparse = all.sparse.width == 0 ? std::move(own) : all.sparse.beside(own);
  }
  return all;
}

Names Encoder::column_names(const std::vector<Feature>& features) const {
  Names names;
  for (const auto* part : {&dense_, &sparse_}) {
    for (const TransformerPtr& transformer : *part)
      std::ranges::move(transformer->feature_names(features), std::back_inserter(names));
  }
  return names;
}

Key encoding_key(const DatasetInfo& data, const DataSpec& spec) {
  Key key = Key().with(spec.standardize, spec.terms.min_df, spec.terms.ngrams);
  if (spec.terms.tokens == kAnyScript) key = key.with(spec.terms.tokens);
  if (!spec.encoder.empty()) key = key.with(PretrainedEncoder::pinned(spec.encoder).revision);
  for (const TransformerKind& kind : all_transformers()) {
    if (kind.applies(data, spec)) key = key.with(kind.name, kind.revision);
  }
  return key;
}

void require_terms(const Dataset& data, const Items& training_rows, const TextOptions& terms,
                   const Places& places) {
  if (data.text_column < 0 || !terms.tfidf.value_or(true)) return;
  std::map<std::string, int> texts_with;
  for (const int row : training_rows) {
    const Names tokens = Tokeniser(terms.tokens).tokens_of(data.rows.texts[row]);
    for (const std::string& token : std::set(tokens.begin(), tokens.end())) {
      if (++texts_with[token] >= terms.min_df) return;
    }
  }
  throw InputError(
      fmt::format("no word stands in {} of the training texts", terms.min_df),
      places.of("data.text"),
      "check that " + option("text") + " names the right column" + clause(", or lower ", "min_df") +
          (terms.tokens == kAnyScript
               ? Message()
               : clause("; for scripts without spaces, set ", "tokens", {kAnyScript})));
}

}  // namespace ordq
