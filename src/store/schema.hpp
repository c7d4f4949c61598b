#pragma once

// The layouts in hdf5schemas/, which are compiled into the program.

#include <limits>

#include "core/record.hpp"

namespace ordq {

struct DatasetRule {
  std::string name{};
  std::string type{};
  std::string about{};
  Names axes{};
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool optional = false;     ///< Whether it may be absent, together with its whole group.
  bool added_later = false;  ///< Whether the files of earlier releases lack it.
  bool may_be_nan = false;
  bool shares = false;
  bool unique = false;
  Names one_of{};
  std::string member_of{};
  std::string index_of{};
};

struct Schema {
  std::string format;
  std::int64_t version;
  std::vector<DatasetRule> datasets;
  Names groups{};  ///< Those whose content varies, and is read whole.

  /// Adds each dataset's description and axis labels, as attributes.
  void annotate(Record& record) const;
  /// The ways in which the record breaks the schema, at most one for each dataset.
  [[nodiscard]] Names violations(const Record& record) const;
};

const std::vector<Schema>& all_schemas();

const Schema& schema_named(std::string_view format, int version);

}  // namespace ordq
