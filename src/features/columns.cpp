#include <cmath>
#include <limits>

#include "features/transformer.hpp"

namespace ordq::transformers {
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
  // Values are scaled by it, so that their squares cannot overflow.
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

class ColumnEncoder final : public Transformer {
 public:
  ColumnEncoder(const Dataset& data, const Items& training_rows, const DataSpec& spec) {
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

  explicit ColumnEncoder(const Record& state) : width_(state.integer("width")) {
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
  }

  void save(Record& state) const override {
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
    state.set("width", width_);
    state.set("mean_shift_scale", numbers);
    state.set("first_column", firsts);
    state.set("categories", categories);
    state.set("category_columns", columns);
  }

  [[nodiscard]] FeatureRows transform(const Rows& rows, const Items& chosen) const override {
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
    return {.dense = std::move(encoded)};
  }

  [[nodiscard]] Names feature_names(const std::vector<Feature>& features) const override {
    Names names(width_);
    for (int j = 0; const Rule& rule : rules_) {
      const Feature& feature = features[j++];
      if (rule.category_columns.empty()) names[rule.first_column] = feature.name;
      for (int category = 0; category < count_of(rule.category_columns); ++category) {
        if (const int column = rule.category_columns[category]; column >= 0)
          names[rule.first_column + column] = feature.name + '=' + feature.categories[category];
      }
    }
    return names;
  }

 private:
  struct Rule {
    Index first_column = 0;
    double mean = 0;
    double shift = 0;
    double scale = 1;
    Labels category_columns{};  ///< Counted from `first_column`; -1 if unseen.
  };

  std::vector<Rule> rules_;
  Index width_ = 0;
};

}  // namespace

TransformerKind columns() {
  return {.name = "columns",
          .applies = [](const DatasetInfo&, const DataSpec&) { return true; },
          .fit =
              [](const Dataset& data, const Items& training_rows, const DataSpec& spec) {
                return std::make_shared<ColumnEncoder>(data, training_rows, spec);
              },
          .restore = [](const Record& state) { return std::make_shared<ColumnEncoder>(state); }};
}

}  // namespace ordq::transformers
