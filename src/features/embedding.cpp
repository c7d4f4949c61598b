#include <fmt/format.h>

#include <cmath>

#include "features/pretrained.hpp"
#include "features/transformer.hpp"

namespace ordq::transformers {
namespace {

class CentredEmbedding final : public Transformer {
 public:
  CentredEmbedding(PretrainedEncoder encoder, Vector mean, double scale)
      : encoder_(std::move(encoder)), mean_(std::move(mean)), scale_(scale) {}

  [[nodiscard]] FeatureRows transform(const Rows& rows, const Items& chosen) const override {
    if (chosen.empty()) return {.dense = Matrix(0, mean_.size())};
    Matrix vectors = rows.embeddings.size() > 0 ? Matrix(rows.embeddings(chosen, Eigen::all))
                                                : embed(encoder_, pick(rows.texts, chosen));
    if (vectors.cols() != mean_.size())
      throw InputError(ticked(encoder_.name) + " gives vectors of another width than the model's",
                       {}, "fit again");
    vectors = scale_ * (vectors.rowwise() - mean_.transpose());
    return {.dense = std::move(vectors)};
  }
  [[nodiscard]] Names feature_names(const std::vector<Feature>& /*columns*/) const override {
    return column_of<Names>(all_items(count_of(mean_)),
                            [](int axis) { return fmt::format("embedding {}", axis + 1); });
  }
  void save(Record& state) const override {
    state.set("embedding/name", encoder_.name);
    state.set("embedding/revision", encoder_.revision);
    state.set("embedding/rule", encoder_.rule);
    state.set("embedding/mean", Reals(mean_.begin(), mean_.end()));
    state.set("embedding/scale", scale_);
  }

 private:
  PretrainedEncoder encoder_;
  Vector mean_;
  double scale_;
};

TransformerPtr fit_embedding(const Dataset& data, const Items& training_rows,
                             const DataSpec& spec) {
  constexpr double kNorm = 1;
  const Matrix vectors = data.rows.embeddings(training_rows, Eigen::all);
  const Vector mean = vectors.colwise().mean();
  const double spread =
      (vectors.rowwise() - mean.transpose()).norm() / std::sqrt(count_of(training_rows));
  return std::make_shared<CentredEmbedding>(PretrainedEncoder::pinned(spec.encoder), mean,
                                            spread > 1e-6 ? kNorm / spread : 0);
}

}  // namespace

TransformerKind embedding() {
  return {.name = "embedding",
          .revision = 2,
          .applies = [](const DatasetInfo&, const DataSpec& spec) { return !spec.encoder.empty(); },
          .fit = fit_embedding,
          .restore = [](const Record& state) -> TransformerPtr {
            const std::optional<PretrainedEncoder> encoder = pretrained_in(state);
            if (!encoder) return nullptr;
            return std::make_shared<CentredEmbedding>(*encoder,
                                                      vector_of(state.reals("embedding/mean")),
                                                      state.reals("embedding/scale").at(0));
          }};
}

std::optional<PretrainedEncoder> pretrained_in(const Record& state) {
  if (!state.has("embedding/name")) return std::nullopt;
  return PretrainedEncoder{
      .name = state.text("embedding/name"),
      .revision = state.text("embedding/revision"),
      .rule = state.has("embedding/rule") ? state.text("embedding/rule") : "mean"};
}

}  // namespace ordq::transformers
