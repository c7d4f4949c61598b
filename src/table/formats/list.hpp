#pragma once

#include "table/formats/reader.hpp"

// The function behind each format. The first one takes the extensions that no other has.
#define ORDQ_FORMATS(FORMAT)   \
  FORMAT(csv_format)           \
  FORMAT(arff_format)          \
  FORMAT(svmlight_format)      \
  FORMAT(labelled_text_format) \
  FORMAT(npy_format)           \
  FORMAT(hdf5_format)          \
  FORMAT(fact_format)          \
  FORMAT(excel_format)         \
  FORMAT(parquet_format)       \
  FORMAT(jsonl_format)         \
  FORMAT(stata_format)         \
  FORMAT(spss_format)          \
  FORMAT(root_format)

namespace ordq::formats {

#define ORDQ_DECLARE(function) Format function();
ORDQ_FORMATS(ORDQ_DECLARE)
#undef ORDQ_DECLARE

/// For a format that is read as the CSV text which it converts to.
std::unique_ptr<TableReader> csv_reader(TextFile file, const FileRequest& request);

}  // namespace ordq::formats
