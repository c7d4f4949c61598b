#include "data/encoder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <set>

namespace ordq {
namespace {

using RowArray = Eigen::Array<double, 1, Eigen::Dynamic>;

struct Moments {
  RowArray mean;
  RowArray deviation;  ///< Dividing by the count. Exactly 0 for a constant column.
};

Moments moments_of(const Matrix& values, const Items& rows) {
  const Index columns = values.cols();
  RowArray count = RowArray::Zero(columns);
  RowArray sum = RowArray::Zero(columns);
  RowArray least = RowArray::Constant(columns, std::numeric_limits<double>::infinity());
  RowArray most = -least;
  for (const int row : rows) {
    for (Index j = 0; j < columns; ++j) {
      const double value = values(row, j);
      if (std::isnan(value)) continue;
      ++count[j];
      sum[j] += value;
      least[j] = std::min(least[j], value);
      most[j] = std::max(most[j], value);
    }
  }
  const RowArray mean = sum / count.max(1);
  // The unit of the squares, which then cannot overflow.
  const RowArray range = (most - least).max(0);
  const RowArray inverse_range = (range > 0).select(range.inverse(), 0);
  RowArray squares = RowArray::Zero(columns);
  for (const int row : rows) {
    for (Index j = 0; j < columns; ++j) {
      const double gap = (values(row, j) - mean[j]) * inverse_range[j];
      if (!std::isnan(gap)) squares[j] += gap * gap;
    }
  }
  return {.mean = mean, .deviation = range * (squares / count_of(rows)).sqrt()};
}

}  // namespace

Encoder::Encoder(const Dataset& data, const Items& training_rows, const DataSpec& spec) {
  if (data.text_column >= 0) tfidf_.emplace(data.rows.texts, training_rows, spec.terms);
  std::set<int> indices;
  for (const int row : training_rows)
    data.rows.sparse.for_each(row, [&](int index, double) { indices.insert(index); });
  for (const int index : indices) sparse_columns_.emplace(index, count_of(sparse_columns_));
  const Moments moments = moments_of(data.rows.values, training_rows);
  for (int j = 0; j < count_of(data.features); ++j) {
    Rule& rule = rules_.emplace_back(Rule{.first_column = width_, .mean = moments.mean[j]});
    if (data.features[j].categories.empty()) {
      ++width_;
      if (!spec.standardize) continue;
      rule.shift = rule.mean;
      rule.scale = moments.deviation[j] > 0 ? 1 / moments.deviation[j] : 0;
      continue;
    }
    std::vector<bool> seen(data.features[j].categories.size());
    for (const int row : training_rows) {
      if (!std::isnan(data.rows.values(row, j)))
        seen[static_cast<int>(data.rows.values(row, j))] = true;
    }
    int columns = 0;
    for (const bool is_seen : seen) rule.category_columns.push_back(is_seen ? columns++ : -1);
    width_ += columns;
  }
}

Encoder::Encoder(const Record& state) : width_(state.integer("width")) {
  const Matrix numbers = state.matrix("mean_shift_scale");
  const Labels columns = state.ints("category_columns");
  auto next = columns.begin();
  for (Index j = 0; j < numbers.rows(); ++j) {
    const auto first = std::exchange(next, next + state.integers("categories")[j]);
    rules_.push_back({.first_column = state.integers("first_column")[j],
                      .mean = numbers(j, 0),
                      .shift = numbers(j, 1),
                      .scale = numbers(j, 2),
                      .category_columns = Labels(first, next)});
  }
  for (const int index : state.ints("sparse_indices"))
    sparse_columns_.emplace(index, count_of(sparse_columns_));
  if (state.has("text/terms")) tfidf_.emplace(state.branch("text"));
}

Record Encoder::state() const {
  Matrix numbers(count_of(rules_), 3);
  Items firsts;
  Items categories;
  Labels columns;
  for (const Rule& rule : rules_) {
    numbers.row(count_of(firsts)) << rule.mean, rule.shift, rule.scale;
    firsts.push_back(static_cast<int>(rule.first_column));
    categories.push_back(count_of(rule.category_columns));
    columns.insert(columns.end(), rule.category_columns.begin(), rule.category_columns.end());
  }
  Items indices(sparse_columns_.size());
  for (const auto& [index, column] : sparse_columns_) indices[column] = index;
  Record state;
  state.set("width", width_);
  state.set("mean_shift_scale", numbers);
  state.set("first_column", firsts);
  state.set("categories", categories);
  state.set("category_columns", columns);
  state.set("sparse_indices", indices);
  if (tfidf_) state.set("text", tfidf_->state());
  return state;
}

FeatureRows Encoder::encode(const Rows& rows, const Items& chosen) const {
  Matrix encoded = Matrix::Zero(count_of(chosen), width_);
  for (int i = 0; i < count_of(chosen); ++i) {
    for (int j = 0; j < count_of(rules_); ++j) {
      const Rule& rule = rules_[j];
      const double value = rows.values(chosen[i], j);
      if (rule.category_columns.empty()) {
        encoded(i, rule.first_column) =
            ((std::isnan(value) ? rule.mean : value) - rule.shift) * rule.scale;
      } else if (!std::isnan(value)) {
        const int column = rule.category_columns[static_cast<int>(value)];
        if (column >= 0) encoded(i, rule.first_column + column) = 1;
      }
    }
  }
  return {
      .dense = std::move(encoded),
      .sparse = tfidf_ ? tfidf_->encode(rows.texts, chosen) : known_entries(rows.sparse, chosen)};
}

Names Encoder::column_names(const std::vector<Feature>& features) const {
  Names names(width_ + (tfidf_ ? 0 : sparse_columns_.size()));
  for (int j = 0; const Rule& rule : rules_) {
    const Feature& feature = features[j++];
    if (rule.category_columns.empty()) names[rule.first_column] = feature.name;
    for (int category = 0; category < count_of(rule.category_columns); ++category) {
      if (const int column = rule.category_columns[category]; column >= 0)
        names[rule.first_column + column] = feature.name + '=' + feature.categories[category];
    }
  }
  if (tfidf_) {
    names.insert(names.end(), tfidf_->terms().begin(), tfidf_->terms().end());
    return names;
  }
  for (const auto& [index, column] : sparse_columns_)
    names[width_ + column] = std::to_string(index);
  return names;
}

SparseRows Encoder::known_entries(const SparseRows& sparse, const Items& chosen) const {
  SparseRows known{.width = count_of(sparse_columns_)};
  if (known.width == 0) return known;
  for (const int row : chosen) {
    sparse.for_each(row, [&](int index, double value) {
      if (const auto found = sparse_columns_.find(index); found != sparse_columns_.end())
        known.add(found->second, value);
    });
    known.end_row();
  }
  return known;
}

void require_terms(const Dataset& data, const Items& training_rows, const TextOptions& terms,
                   const Places& places) {
  if (data.text_column < 0) return;
  std::map<std::string, int> texts_with;
  for (const int row : training_rows) {
    const Names tokens = tokens_of(data.rows.texts[row]);
    for (const std::string& token : std::set(tokens.begin(), tokens.end())) {
      if (++texts_with[token] >= terms.min_df) return;
    }
  }
  throw InputError(fmt::format("no word stands in {} of the training texts", terms.min_df),
                   places.of("data.text"),
                   "check that `text` names the right column, or lower `min_df`");
}

}  // namespace ordq
