#include <set>
#include <unordered_map>

#include "features/transformer.hpp"

namespace ordq::transformers {
namespace {

class KnownIndices final : public Transformer {
 public:
  explicit KnownIndices(Items indices) : indices_(std::move(indices)) {
    for (const int index : indices_) columns_.emplace(index, count_of(columns_));
  }

  [[nodiscard]] FeatureRows transform(const Rows& rows, const Items& chosen) const override {
    SparseRows known{.width = count_of(columns_)};
    if (known.width == 0) return {};
    for (const int row : chosen) {
      rows.sparse.for_each(row, [&](int index, double value) {
        if (const auto found = columns_.find(index); found != columns_.end())
          known.add(found->second, value);
      });
      known.end_row();
    }
    return {.sparse = std::move(known)};
  }

  [[nodiscard]] Names feature_names(const std::vector<Feature>& /*columns*/) const override {
    return column_of<Names>(indices_, [](int index) { return std::to_string(index); });
  }

  void save(Record& state) const override { state.set("sparse_indices", indices_); }

 private:
  Items indices_;  ///< Ascending, and maybe far apart.
  std::unordered_map<int, int> columns_;
};

TransformerPtr fit_indices(const Dataset& data, const Items& training_rows,
                           const DataSpec& /*spec*/) {
  std::set<int> indices;
  for (const int row : training_rows)
    data.rows.sparse.for_each(row, [&](int index, double) { indices.insert(index); });
  return std::make_shared<KnownIndices>(Items(indices.begin(), indices.end()));
}

}  // namespace

TransformerKind sparse_indices() {
  return {.name = "sparse-indices",
          .sparse = true,
          .applies = [](const DatasetInfo& data, const DataSpec&) { return !data.has_text; },
          .fit = fit_indices,
          .restore = [](const Record& state) -> TransformerPtr {
            if (!state.has("sparse_indices")) return nullptr;
            return std::make_shared<KnownIndices>(state.ints("sparse_indices"));
          }};
}

}  // namespace ordq::transformers
