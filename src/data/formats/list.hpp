#pragma once

#include "data/formats/reader.hpp"

namespace ordq::formats {

std::unique_ptr<TableReader> open_csv(const FileRequest& request);
std::unique_ptr<TableReader> open_arff(const FileRequest& request);
std::unique_ptr<TableReader> open_svmlight(const FileRequest& request);
std::unique_ptr<TableReader> open_labelled_text(const FileRequest& request);
std::unique_ptr<TableReader> open_npy(const FileRequest& request);
std::unique_ptr<TableReader> open_hdf5(const FileRequest& request);
std::unique_ptr<TableReader> open_fact(const FileRequest& request);

}  // namespace ordq::formats
