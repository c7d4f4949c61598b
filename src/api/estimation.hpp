#pragma once

// Estimating, as the command, the C++ interface and Python all do it.

#include "core/status.hpp"
#include "infer/estimator.hpp"

namespace ordq::api {

/// Samples on their way from rows to estimates. It keeps references to both arguments.
class Estimation {
 public:
  Estimation(const Quantifier& quantifier, const Estimator& estimator)
      : quantifier_(quantifier), estimator_(estimator) {}

  /// `samples` has the number of each row's sample.
  void add(const Rows& rows, const Partition& samples);

  [[nodiscard]] SampleEstimate estimate(int sample, const std::string& name) const {
    return estimator_.estimate(sums_, sample, name);
  }
  /// On the values that were missing, or no class.
  [[nodiscard]] Names notes() const;

 private:
  const Quantifier& quantifier_;
  const Estimator& estimator_;
  SampleSums sums_;
  std::int64_t missing_ = 0;
  OtherAnswers other_answers_;
};

struct EstimateRequest {
  Names files{};
  Names names{};       ///< Of each file's sample.
  DataSpec reading{};  ///< Its format and marks replace the model's, where they are set.
  std::string by{};
  bool intervals = false;
  int threads = 1;
  Monitor monitor{};
};

/// A sample for each file, or for each value of the column `by`. Throws InputError.
std::vector<SampleEstimate> estimate_files(const Quantifier& quantifier,
                                           const EstimateRequest& request, Notices& notices);

}  // namespace ordq::api
