#pragma once

#include "core/key.hpp"
#include "data/data_spec.hpp"

namespace ordq {

inline constexpr int kMostCategories = 1000;

/// A data set without its features: all that is needed to plan a study.
struct Outline {
  Names classes{};
  bool ordered = true;
  Labels labels{};
  Labels groups{};  ///< Empty if rows are not grouped.
  Index width = 0;  ///< The number of features once categories are one-hot.
  Key hash{};       ///< Of the values as read, so the way a file was saved does not change it.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & classes & ordered & labels & groups & width & hash;
  }
};

struct Feature {
  std::string name{};
  Names categories{};  ///< Empty for a numeric feature.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & name & categories;
  }
};

struct Dataset {
  Outline outline{};
  std::vector<Feature> features{};
  Matrix values{};  ///< Rows x features: a number, or a category's position. NaN if missing.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & outline & features & values;
  }
};

/// The data file: the path itself if absolute, or else beside the job, then in $ORDQ_DATA.
std::string locate_data(const DataSpec& spec, const Places& places);

/// Reads or generates the data. Throws InputError with the place in the job or in the file.
Dataset load_dataset(const DataSpec& spec, const Key& seed, const Places& places, Notices& notices);

/// The number of rows that have an identical row, label included, in another pool.
int rows_in_several_pools(const Dataset& data, const std::vector<Items>& pools);

}  // namespace ordq
