#pragma once

#include <memory>

#include "core/registry.hpp"
#include "features/pretrained.hpp"

namespace ordq {

/// Makes dense or sparse features of rows, by what it has learnt from the training rows alone.
/// Immutable, so threads may share it.
class Transformer {
 public:
  virtual ~Transformer() = default;
  /// It fills the dense part if its kind is dense, and otherwise the sparse one.
  [[nodiscard]] virtual FeatureRows transform(const Rows& rows, const Items& chosen) const = 0;
  /// A name for each of its features. `columns` are those of the data set.
  [[nodiscard]] virtual Names feature_names(const std::vector<Feature>& columns) const = 0;
  /// Adds its arrays, under paths that no other transformer uses.
  virtual void save(Record& state) const = 0;
};
using TransformerPtr = std::shared_ptr<const Transformer>;

/// A transformer's one description.
struct TransformerKind {
  std::string name;
  int revision = 1;  ///< Raise it with any change to the features, so that saved work is redone.
  bool sparse = false;
  std::function<bool(const DatasetInfo& data, const DataSpec& spec)> applies;
  std::function<TransformerPtr(const Dataset& data, const Items& training_rows,
                               const DataSpec& spec)>
      fit;
  /// Null if the state has no transformer of this kind.
  std::function<TransformerPtr(const Record& state)> restore;
};

/// In the order of their features.
Registry<TransformerKind>& all_transformers();

namespace transformers {

/// A number is standardised if asked, and a missing one is the training mean. A category is
/// one-hot; a missing one, or one that training did not see, is all zeros.
TransformerKind columns();
/// The sparse features that training has, numbered without gaps.
TransformerKind sparse_indices();
TransformerKind tfidf();
/// A pretrained encoder's vectors, centred, and scaled to the mean square norm of TF-IDF's rows.
TransformerKind embedding();
/// The encoder of such a transformer, if the state has one.
std::optional<PretrainedEncoder> pretrained_in(const Record& state);

}  // namespace transformers
}  // namespace ordq
