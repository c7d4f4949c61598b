#pragma once

// ordq for other programs: `find_package(ordq)`, link `ordq::ordq`, and include <ordq/ordq.hpp>.
// Bad input throws std::invalid_argument, and any other failure std::runtime_error.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "infer/questions.hpp"

namespace ordq::api {

using ordq::Questions;

/// NaN and the empty text are missing values.
struct Column {
  std::string name;
  std::variant<std::vector<double>, std::vector<std::string>> values;
  std::vector<std::string> order{};  ///< The texts in their order, for samples that they name.
  /// If there are any, each row has the entry of `values` at its position. That saves repeats.
  std::vector<int> positions{};
};

/// Compressed rows; the columns ascend within each.
struct SparseMatrix {
  std::vector<std::int64_t> starts{};  ///< One more than there are rows.
  std::vector<int> columns{};
  std::vector<double> values{};
};

/// Items, a row each. Columns are matched by name, or if they have none, in order.
struct Data {
  std::vector<Column> columns{};
  SparseMatrix sparse{};
};

struct Progress {
  std::string phase;
  std::optional<double> share_done;  ///< Of that phase, if its end is known.
};

/// As the flags of `ordq fit`.
struct Options {
  std::string method{};
  std::string classifier{};
  std::vector<std::string> params{};   ///< `KEY=VALUE`.
  std::vector<std::string> classes{};  ///< The labels in their order.
  std::optional<bool> ordered{};
  std::string text{};
  std::vector<std::string> categorical{};
  bool posteriors = false;   ///< The columns are another model's held-out probabilities.
  bool predictions = false;  ///< The columns are other models' held-out labels.
  bool standardize = true;
  std::int64_t seed = 1;
  int threads = 1;
  std::string shift{};  ///< `auto`, `prior` or `none`. Empty is `auto`, but `prior` with a method.
  std::string group{};
  std::vector<double> cuts{};
  /// Is called several times a second on the thread that calls `fit`. What it throws ends the fit.
  std::function<void(const Progress& progress)> on_progress{};
  std::string weight{};   ///< The column of survey weights.
  std::string encoder{};  ///< A pretrained model for the text, which Python runs.
  std::string tokens{};   ///< `plain` or `unicode`, which is the default.
  std::optional<bool>
      tfidf{};  ///< Whether TF-IDF features join the encoder's. By default both are tried.
  std::string multi_label{};  ///< Each label lists any number of codes, divided by this.
};

struct Shares {
  std::vector<double> estimate;  ///< In the order of the classes.
  std::vector<double> low;       ///< These bound 95% intervals, or are empty.
  std::vector<double> high;
  std::vector<std::string> warnings;
  /// The drift in standard deviations, if it can be measured.
  std::optional<double> drift{};
  /// Where it is large, the features that moved most, each with its move in standard deviations.
  std::vector<std::pair<std::string, double>> moved{};
  /// For `bayes`: the shares of the variance due to the sample's size, the labelled set, drift,
  /// and any missing information.
  std::vector<double> uncertainty{};
};

/// The estimate of one sample, or of its difference from another. Each list of numbers has an entry
/// for each of `Answers::quantities`.
struct Answer {
  std::string sample{};
  std::vector<std::string> keys{};  ///< The sample's value in each of `Answers::by`.
  std::vector<double> estimate{};
  std::vector<double> low{};  ///< These are empty without intervals.
  std::vector<double> high{};
  /// Joint draws: those with the same number belong together, across all answers. Where there are
  /// differences, only those have draws.
  std::vector<std::vector<double>> draws{};
  std::vector<std::string> warnings{};  ///< For a sample.
  std::string against{};                ///< These two are for a difference.
  std::vector<bool> significant{};
  /// For a sample, if `ranks` are asked for: from 1 for the highest, or NaN for a quantity without.
  std::vector<double> rank{};
  std::vector<double> rank_low{};
  std::vector<double> rank_high{};
};

struct Answers {
  std::vector<std::string> quantities{};  ///< The classes, then any combined ones and the mean.
  std::vector<std::string> by{};          ///< The columns that divide the items into samples.
  std::string target{};                   ///< What the intervals are for: `rows` or `population`.
  std::vector<Answer> samples{};
  std::vector<Answer> differences{};
  std::vector<std::string> notices{};  ///< The notes and warnings that concern no single sample.
};

/// The classifier's scores of some items, a row each. Any subset of the rows is a sample.
struct Classified {
  std::size_t width = 0;
  std::vector<double> values{};  ///< Row after row.
};

/// A fitted quantifier. Copies are cheap, and threads may share it, except to load or save.
class Model {
 public:
  static Model fit(const Data& data, const std::vector<std::string>& labels,
                   const Options& options = {});

  /// The files are those of `ordq fit` and `ordq estimate`.
  static Model load(const std::string& path);
  void save(const std::string& path) const;
  /// For another process with the same ordq, on the same kind of machine.
  static Model from_bytes(const std::string& bytes);
  [[nodiscard]] std::string to_bytes() const;

  /// `intervals` asks for a bootstrap where the method has none of its own.
  [[nodiscard]] Shares estimate(const Data& sample, bool intervals = false) const;
  /// For a model of `posteriors` or `predictions` that were cross-validated: `outputs` has those of
  /// each fold's fit for the same items. Their mean posteriors or majority vote would be biased.
  [[nodiscard]] Shares estimate_from_members(const std::vector<Data>& outputs,
                                             bool intervals = false) const;

  /// All that `ordq estimate` does. A column that the questions name is taken from `about`, which
  /// has a row for each item, or else from the items.
  [[nodiscard]] Answers answer(const Data& items, const Questions& questions,
                               const Data& about = {}) const;
  [[nodiscard]] Answers answer_from_members(const std::vector<Data>& outputs,
                                            const Questions& questions, const Data& about) const;

  /// `estimate` in two steps, so that a pool is classified once for many samples. These estimates
  /// do not name the features that moved.
  [[nodiscard]] Classified classify(const Data& items) const;
  [[nodiscard]] Classified classify_from_members(const std::vector<Data>& outputs) const;
  [[nodiscard]] Shares aggregate(const Classified& sample, bool intervals = false) const;

  [[nodiscard]] const std::vector<std::string>& classes() const;
  /// The method and the classifier, with the parameters that differ from their defaults.
  [[nodiscard]] std::string description() const;
  /// What `ordq fit` would print as notes and warnings.
  [[nodiscard]] const std::vector<std::string>& notices() const;

  /// For ordq's own front ends.
  class State;
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  explicit Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace ordq::api
