#pragma once

#include "infer/bootstrap.hpp"
#include "infer/joint/score_model.hpp"
#include "infer/quantifier.hpp"
#include "infer/questions.hpp"
#include "infer/sample_sums.hpp"

namespace ordq {

/// Where each of some rows belongs, and what else is known of it.
struct RowRoles {
  Partition samples{};
  Reals weights{};  ///< Either of these may be empty.
  Labels gold{};    ///< -1 where the class is unknown.

  [[nodiscard]] double weight(int row) const { return weights.empty() ? 1 : weights[row]; }
};

/// Takes in items part by part, each for one of many samples, and then estimates those.
/// Threads may share it.
class Estimator {
 public:
  /// Keeps a reference to the quantifier. A method's own intervals always come; the others are
  /// bootstrapped if the questions need them.
  Estimator(const Quantifier& quantifier, const Questions& questions);

  void add(const Rows& rows, const RowRoles& roles, SampleSums& kept) const;
  /// `outputs` holds the given scores of each member of an ensemble, for the same items.
  void add_from_members(const std::vector<Rows>& outputs, const RowRoles& roles,
                        SampleSums& kept) const;

  /// All that estimates need of each item, as a row: the number of members, the item's cell under
  /// each, and its packed representation. `outputs` holds the items, or if it is `of_members`, the
  /// given scores of each member of an ensemble.
  [[nodiscard]] Matrix classify(const std::vector<Rows>& outputs, bool of_members) const;
  /// Takes in any of those rows as sample 0. Throws InputError if they are of another model.
  void add_classified(const Matrix& rows, SampleSums& kept) const;

  /// An estimate that is to be pooled needs no bootstrap, and may be of few items.
  [[nodiscard]] SampleEstimate estimate(const SampleSums& kept, int sample, std::string name,
                                        bool is_pooled = false) const;

  [[nodiscard]] const Questions& questions() const { return questions_; }
  /// The effective number of labelled items of each class.
  [[nodiscard]] const Vector& class_sizes() const { return class_sizes_; }
  /// It is there if the questions revise estimates.
  [[nodiscard]] const ScoreModel& score_model() const { return *score_model_; }

 private:
  [[nodiscard]] Features encode(const Rows& rows) const;
  [[nodiscard]] Scores score(const Rows& rows, const Features& features) const;
  void report_large_drift(const SampleSums::Sums& sums, SampleEstimate& estimate) const;
  [[nodiscard]] Scores score_members(const std::vector<Rows>& outputs) const;
  /// Items x members: the cells of the mixture test.
  [[nodiscard]] Matrix cells_of(const Scores& scores, const ItemRows& represented) const;
  void add_scores(const Scores& scores, const RowRoles& roles, SampleSums& kept) const;
  void add_rows(const ItemRows& represented, const Matrix& cells, const RowRoles& roles,
                SampleSums& kept) const;
  [[nodiscard]] Estimate solve(const SampleSums& kept, int number) const;
  void warn_of_drift(const SampleSums::Sums& sums, SampleEstimate& estimate) const;

  const Quantifier& quantifier_;
  Questions questions_;
  ClassifierPtr classifier_;
  FittedRepresentation represent_;
  std::shared_ptr<const ItemRows> labelled_rows_;

  Vector class_sizes_;
  Solver solver_;
  std::optional<Bootstrap> bootstrap_;
  std::unique_ptr<const ScoreModel> score_model_;
  MixtureTest mixture_test_;
  Lazy<Names> feature_names_;
};

}  // namespace ordq
