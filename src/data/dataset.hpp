#pragma once

#include <map>
#include <memory>

#include "core/key.hpp"
#include "core/strata.hpp"
#include "data/label_sets.hpp"

namespace ordq {

inline constexpr int kMostCategories = 1000;

/// A data set without its features: all that is needed to plan a study.
struct DatasetInfo {
  Names classes{};
  bool ordered = true;
  Aliases class_aliases{};
  Labels labels{};
  Partition groups{};         ///< Empty if rows are not grouped.
  Names group_names{};        ///< Empty for the group of a row that names none.
  Partition twins{};          ///< Empty, or the same for identical rows, which are to share a pool.
  Reals weights{};            ///< Survey weights, or empty.
  Partition survey_strata{};  ///< These two are empty unless a job names their columns.
  Partition clusters{};
  Partition in_target{};  ///< Empty, or 1 for the rows of the target domain and 0 for the source.
  Reals label_values{};   ///< Each row's number, if cuts or bins make the classes.
  Items file_rows{};  ///< Each row's position in the file, where rows without a class count too.
  Partition pools{};  ///< Empty, or 0, 1 and 2 for the rows that are to train, validate and test.
  Partition held_out{};      ///< Empty, or 1 for the training rows that are every hold-out.
  Index width = 0;           ///< The number of dense features once categories are one-hot.
  Index sparse_entries = 0;  ///< About how many sparse features an item has; 0 if there are none.
  bool has_text = false;
  Key hash{};  ///< Of the values as read, so the way a file was saved does not change it.

  [[nodiscard]] Strata strata() const {
    return {.classes = count_of(classes),
            .labels = labels,
            .groups = groups.empty() ? twins : groups,
            .groups_are_samples = !groups.empty()};
  }
  /// The numbers that an item takes, for guesses of time and memory.
  [[nodiscard]] Index numbers_per_item() const { return width + 2 * sparse_entries; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & classes & ordered & class_aliases & labels & groups & group_names & twins & weights &
        survey_strata & clusters & in_target & label_values & file_rows & pools & held_out & width &
        sparse_entries & has_text & hash;
  }
};

struct Feature {
  std::string name{};
  Names categories{};  ///< Empty for a numeric feature.
  Aliases aliases{};   ///< Of the categories, or of the numbers of a scale.
  int column = 0;      ///< In the file.
  /// The range of its usual numbers; both are 0 if it is unknown. They do not travel to other
  /// ranks.
  double low = 0;
  double high = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & name & categories & aliases & column;
  }
};

/// For some features, a few of the values that the labelled rows never had.
using UnseenValues = std::map<int, Names>;
/// Keeps the value, unless the feature has enough examples.
void add_unseen(UnseenValues& unseen, int feature, const std::string& value);

/// Items as they were read, before any encoding.
struct Rows {
  Matrix values{};    ///< Rows x features: a number, or a category's position. NaN if missing.
  Documents texts{};  ///< Empty without a column of text.
  SparseRows sparse{};
  Matrix embeddings{};  ///< Of the texts, once a pretrained encoder has read them.
  // Only the rank that has read the rows knows these.
  Table source{};  ///< Their places, without any cells.
  /// The further columns that were asked for, such as those that divide the rows into samples.
  std::vector<Column> extras{};
  Aliases text_aliases{};  ///< Predictions may have value labels.
  UnseenValues unseen{};   ///< They read as missing.
  /// The features of all rows, where several quantifiers have one encoder.
  std::shared_ptr<const FeatureRows> encoded{};

  [[nodiscard]] int count() const { return static_cast<int>(values.rows()); }
  [[nodiscard]] Place place(int row) const { return source.place(row); }
  [[nodiscard]] Index missing() const { return values.array().isNaN().count(); }
  /// The key of all rows, or of one, within `key`.
  [[nodiscard]] Key hash(Key key) const;
  [[nodiscard]] Key hash(Key key, int row) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & values & texts & sparse & embeddings;
  }
};

struct Dataset {
  DatasetInfo info{};
  std::vector<Feature> features{};
  int text_column = -1;
  Rows rows{};
  // Only the rank that has read the files knows these.
  ColumnPlan plan{};
  Names class_labels{};  ///< The classes before a label map names them.
  Documents corpus{};    ///< If any, `fit` learns its vocabulary from these: see `TextCorpus`.
  /// With several labels for a row, and no `DataSpec::code`. The classes are then the first one's.
  LabelSets label_sets{};

  /// The same rows in the two classes of one of those labels.
  [[nodiscard]] Dataset with_label(int label) const;
  /// These rows of a table whose feature columns hold numbers by now.
  [[nodiscard]] Rows rows_of(const Table& table, const Items& chosen) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & info & features & text_column & rows;
  }
};

/// Reads or generates the data. Throws InputError with the place in the job or in the file.
Dataset load_dataset(const DataSpec& spec, const Key& seed, const Places& places, Notices& notices);

/// The same from a table at hand.
Dataset dataset_of(SourceTable source, const DataSpec& spec, const Places& places,
                   Notices& notices);

}  // namespace ordq
