#pragma once

#include "core/error.hpp"
#include "core/types.hpp"

namespace ordq {

/// `E0,E1,..`, or `LOW:HIGH:BINS` for equal bins, or that with `:log` for equal ratios. Throws
/// InputError, which names the option `key`.
Vector parse_edges(const std::string& text, const std::string& key);

/// `[0, 0.5)`, or for two axes `[0, 0.5) x [1, 2)`, with as few digits as tell the edges apart.
Names names_of_bins(const std::vector<Vector>& edges);

/// One axis of an input.
struct BinnedAxis {
  Index bins = 0;
  Vector edges{};  ///< Empty if they are unknown.
  std::string title{};
};

/// The true bins or the measured cells, with which every input must agree.
struct BinLayout {
  std::string_view noun;  ///< "true bin" or "cell".
  std::vector<BinnedAxis> axes{};
  Names names{};                ///< Empty unless a file gives them.
  bool is_of_response = false;  ///< Otherwise an option gave the edges.

  [[nodiscard]] int dimensions() const { return count_of(axes); }
  [[nodiscard]] Index size() const;
  /// Of each axis. Empty unless all are known.
  [[nodiscard]] std::vector<Vector> edges() const;

  /// Takes the edges that the option `key` gives for each axis. They must match the axes so far, or
  /// else divide a single, flattened one. Throws InputError.
  void set_edges(const Names& texts, const std::string& key);
  /// Throws InputError unless `what` has these axes, or their flattened form.
  void require_same(const std::vector<BinnedAxis>& other, const std::string& what,
                    const Place& place) const;
};

}  // namespace ordq
