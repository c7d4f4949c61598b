#pragma once

#include "data/doubts.hpp"
#include "infer/estimator.hpp"
#include "infer/findings.hpp"
#include "infer/label_mean.hpp"
#include "infer/role_reader.hpp"

namespace ordq {

/// What an `Estimation` has made of some rows.
struct AddedRows {
  RowRoles roles;
  Matrix probabilities;  ///< As in `ScoredRows`.
};

/// Takes in a table part by part, and answers an estimator's questions about it. It keeps
/// references to the quantifier and the estimator, and throws InputError for bad input.
class Estimation {
 public:
  /// Unless columns divide the rows, each of the `sources` is a sample of that name.
  Estimation(const Quantifier& quantifier, const Estimator& estimator, Names sources);

  AddedRows add(const Rows& rows, int source, const Rereading& reread = {});
  /// The same items of the first source, as each member of an ensemble has scored them. The first
  /// member has the extra columns.
  AddedRows add_from_members(const std::vector<Rows>& outputs);

  [[nodiscard]] std::int64_t weightless_rows() const { return roles_.weightless_rows(); }
  /// This share of the picked rows was left blank, and not at random.
  void allow_for_skipped(double share) { skipped_ = share; }
  [[nodiscard]] Findings findings(Notices& notices, int threads = 1, const Monitor& monitor = {});

 private:
  [[nodiscard]] RowRoles roles_of(const Rows& rows, int source, const Rereading& reread);
  [[nodiscard]] GoldOrigin gold_origin() const;
  [[nodiscard]] Notices notices_on_design() const;
  void add_deviations(Findings& findings) const;
  [[nodiscard]] Notices notices_on_rows(const Findings& findings) const;
  [[nodiscard]] Notices notices_on_questions(const Findings& findings) const;

  const Quantifier& quantifier_;
  const Estimator& estimator_;
  const Questions& questions_;
  Names by_;
  Quantities quantities_;
  Names sources_;
  RoleReader roles_;
  std::optional<OwnLabels> own_labels_;  ///< If there are gold labels.
  SampleDoubts doubts_;
  Evidence evidence_;
  LabelDeviations deviations_;
  std::shared_ptr<ItemProbabilities> items_;  ///< Null unless the questions want them.
  double skipped_ = 0;
  std::int64_t missing_ = 0;
  UnseenValues unseen_;
  OtherAnswers other_answers_;
};

/// The findings with what a report shows unasked: the mean, and a series' changes.
Findings with_mean_and_changes(Findings findings, const Quantifier& quantifier,
                               Questions questions);

}  // namespace ordq
