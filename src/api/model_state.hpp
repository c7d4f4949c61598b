#pragma once

#include "api/estimation.hpp"
#include "api/options.hpp"

namespace ordq::api {

/// Callers know the standard's exceptions only. A front end with words of its own for the options
/// catches this type, and words `cause` anew.
class BadInput : public std::invalid_argument {
 public:
  BadInput(const InputError& error, const Wording& wording)
      : std::invalid_argument(error.report(wording)), cause_(error) {}

  [[nodiscard]] const InputError& cause() const { return cause_; }

 private:
  InputError cause_;
};

/// What copies of a `Model` share. It takes data in memory, and throws InputError for bad ones.
class Model::State {
 public:
  explicit State(Quantifier fitted, Notices earlier = {});
  static Model fit(const Data& data, const Names& labels, const FitSettings& settings);

  [[nodiscard]] const Quantifier& quantifier() const { return quantifier_; }
  [[nodiscard]] const Notices& notices() const { return notices_; }
  [[nodiscard]] const Names& notice_lines() const { return notice_lines_; }

  [[nodiscard]] SampleEstimate estimate(const Data& sample, bool intervals) const;
  /// `outputs` holds the items, or if it is `of_members`, the output of each member of an ensemble.
  [[nodiscard]] Classified classify(const std::vector<const Data*>& outputs, bool of_members) const;
  [[nodiscard]] SampleEstimate aggregate(const Classified& sample, bool intervals) const;

  /// `about` has a row for each item, and the columns that the questions name.
  [[nodiscard]] Findings answer(const std::vector<const Data*>& outputs, bool of_members,
                                const Data& about, const Questions& asked, Notices& notices) const;

 private:
  [[nodiscard]] std::shared_ptr<const Estimator> estimator_for(bool intervals) const;
  [[nodiscard]] std::vector<Rows> rows_of(const std::vector<const Data*>& outputs,
                                          bool of_members) const;

  Quantifier quantifier_;
  UnlabelledReader reader_;
  Items feature_columns_;
  Notices notices_;
  Names notice_lines_;
  Memo<bool, Estimator> estimators_;
};

}  // namespace ordq::api
