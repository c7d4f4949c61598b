#pragma once

#include "data/doubts.hpp"
// Estimating, as the command, the C++ interface and Python all do it.

#include "core/status.hpp"
#include "infer/estimator.hpp"
#include "infer/findings.hpp"

namespace ordq::api {

/// The columns that the questions name, as an `Estimation` expects them in `Rows::extras`.
std::vector<ExtraColumn> extra_columns(const Questions& questions);

/// Rows on their way to the answers to an estimator's questions. It keeps references to the
/// quantifier and the estimator, and throws InputError for bad input.
class Estimation {
 public:
  /// Unless columns divide the rows, each of the `sources` is a sample of that name.
  Estimation(const Quantifier& quantifier, const Estimator& estimator, Names sources);

  void add(const Rows& rows, int source, const Rereading& reread = {});
  /// The same items of the first source, as each member of an ensemble has scored them. The first
  /// member has the extra columns.
  void add_from_members(const std::vector<Rows>& outputs);

  [[nodiscard]] Findings findings(Notices& notices, int threads = 1, const Monitor& monitor = {});

 private:
  [[nodiscard]] RowRoles roles_of(const Rows& rows, int source, const Rereading& reread);
  void revise(Findings& findings) const;
  void add_notices(const Findings& findings, Notices& notices) const;

  const Quantifier& quantifier_;
  const Estimator& estimator_;
  const Questions& questions_;
  Quantities quantities_;
  Names sources_;
  Grouping grouping_;
  SampleDoubts doubts_;
  SampleSums sums_;
  std::int64_t missing_ = 0;
  std::int64_t weightless_ = 0;
  OtherAnswers other_answers_;
};

struct EstimateRequest {
  Names files{};
  Names names{};       ///< Of each file's sample.
  DataSpec reading{};  ///< Its format and marks replace the model's, where they are set.
  Questions questions{};
  int threads = 1;
  Monitor monitor{};
};

/// Throws InputError.
Findings estimate_files(const Quantifier& quantifier, const EstimateRequest& request,
                        Notices& notices);

/// The findings with what a report shows unasked: the mean, and a series' changes.
Findings with_mean_and_changes(Findings findings, const Quantifier& quantifier,
                               Questions questions);

}  // namespace ordq::api
