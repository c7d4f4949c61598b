#include "infer/joint/shared_errors.hpp"

#include "core/random.hpp"

namespace ordq {

Matrix normal_draws(Index draws, Index columns, const Key& seed) {
  Matrix numbers(draws, columns);
  Rng(seed).fill_normal(span_of(numbers));
  return numbers;
}

// Class j adds the variance p_j^2 / L_j.
SharedErrors errors_of_labelled_set(const std::vector<SampleEstimate>& samples,
                                    const Vector& class_sizes) {
  const Index classes = class_sizes.size();
  Matrix mixes(count_of(samples), classes);
  for (Index row = 0; const SampleEstimate& sample : samples)
    mixes.row(row++) = sample.shares().cwiseQuotient(class_sizes.cwiseSqrt()).normalized();
  return [mixes, classes](int draws) -> SourceStream {
    return [=, by_class =
                   normal_draws(classes, draws * classes, Key().with("labelled set"))](int sample) {
      const Eigen::RowVectorXd mixed = mixes.row(sample) * by_class;
      return Matrix(Matrix::Map(mixed.data(), draws, classes));
    };
  };
}

SharedErrors errors_of_levels(std::vector<std::vector<SmoothedLevel>> levels) {
  return [axes = std::move(levels)](int draws) -> SourceStream {
    return
        [&axes, sources = Matrix(Matrix::Zero(draws, 2 * std::ssize(axes)))](int sample) mutable {
          constexpr double kNegligible = 1e-3;
          for (Index axis = 0; axis < std::ssize(axes); ++axis) {
            const SmoothedLevel& level = axes[axis][sample];
            if (level.renewed.norm() < kNegligible) continue;
            const Matrix fresh = normal_draws(sources.rows(), 2, Key().with("level", axis, sample));
            for (Index draw = 0; draw < sources.rows(); ++draw) {
              auto own = Pair::Map(&sources(draw, 2 * axis));
              own = level.carried * Pair(own) + level.renewed * Pair::Map(&fresh(draw, 0));
            }
          }
          return sources;
        };
  };
}

}  // namespace ordq
