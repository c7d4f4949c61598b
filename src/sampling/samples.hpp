#pragma once

#include <memory>

#include "core/key.hpp"
#include "core/types.hpp"

namespace ordq {

/// Where the class shares of samples come from.
enum class Origin : std::uint8_t {
  kUniform,  ///< The artificial prevalence protocol (APP): uniform on the simplex.
  kNatural,  ///< The natural prevalence protocol (NPP): a random draw from the pool.
  kListed,   ///< The user lists them.
};

/// A series of samples. Each depends on the seed, its own number and what is listed for it alone.
struct SampleSeries {
  int classes = 0;
  int size = 0;
  int min_per_class = 0;  ///< For uniform shares.
  Key seed{};
  Origin origin = Origin::kUniform;
  int count = 0;
  std::vector<int> pool_sizes{};           ///< By class.
  std::shared_ptr<const Matrix> listed{};  ///< A row of shares for each sample.

  /// The items of each class in one sample. Needs `classes * min_per_class <= size`.
  [[nodiscard]] std::vector<int> counts(int sample) const;

  /// The true shares of `many` samples from `first` on, a row each.
  [[nodiscard]] Matrix shares(int first, int many) const;

  /// The items of `many` samples from `first` on. `members` lists the pool's items by class.
  /// A class that runs out of items is reshuffled and drawn again.
  [[nodiscard]] std::vector<Items> draw(int first, int many, std::vector<Items> members) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    Matrix rows = listed ? *listed : Matrix();
    archive & classes & size & min_per_class & seed & origin & count & pool_sizes & rows;
    if (!listed && origin == Origin::kListed) listed = std::make_shared<Matrix>(std::move(rows));
  }
};

}  // namespace ordq
