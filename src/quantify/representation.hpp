#pragma once

#include <concepts>
#include <functional>

#include "classify/model.hpp"
#include "quantify/bayes/shift_constants.hpp"
#include "quantify/estimate.hpp"
#include "quantify/item_rows.hpp"

namespace ordq {

/// Takes the scores of a single fit, whose `members` are empty, to a row for each item.
using RowFunction = std::function<ItemRows(const Scores& scores)>;

struct RepresentationOptions {
  /// For the labelled set that it was learnt from, if those items get other rows than new ones.
  RowFunction of_labelled{};
  /// If g is linear, the members' mean row is g of the mean posteriors, which is all that is kept.
  bool linear = false;
  /// False saves memory where no solver revisits the rows.
  bool keeps_member_rows = true;
  /// Whether a new item's dense row is followed by its probes, if the scores have any.
  bool appends_probes = false;
  /// What was slow to learn, if anything. A model file keeps it for `Representation::restore`.
  Record state{};
};

/// g: takes each item's scores to a row. Threads may share it.
///
/// Of an ensemble it takes the mean of the members' rows. Single members scored the labelled set,
/// so this has the expectation that the response measured; g of the mean posteriors does not.
class FittedRepresentation {
 public:
  FittedRepresentation() = default;
  template <std::invocable<const Scores&> Function>
    requires(!std::same_as<Function, FittedRepresentation>)
  FittedRepresentation(Function of_fit,
                       RepresentationOptions options = {})  // NOLINT(google-explicit-constructor)
      : of_fit_(std::move(of_fit)), options_(std::move(options)) {}

  /// The rows of new items.
  ItemRows operator()(const Scores& scores) const;
  /// The rows of the labelled set that it was learnt from.
  [[nodiscard]] std::shared_ptr<const ItemRows> labelled_rows(const Labelled& labelled) const;
  [[nodiscard]] bool appends_probes() const { return options_.appends_probes; }
  [[nodiscard]] const Record& state() const { return options_.state; }

 private:
  [[nodiscard]] ItemRows over_members(const Scores& scores) const;

  RowFunction of_fit_;
  RepresentationOptions options_;
};

struct Representation {
  std::string name;  ///< Trials on one model share the rows of representations with equal names.
  std::function<FittedRepresentation(const Labelled& labelled)> learn;
  bool counts_labels = false;  ///< If so, it needs no posteriors.
  /// Gives what `learn` gave for the same labelled set, if that has a state.
  std::function<FittedRepresentation(const Labelled& labelled, const Record& state)> restore{};
};

/// The one-hot label or cell.
Representation one_hot(const Params& params);
/// The posteriors themselves; of an ensemble, their mean.
Representation posteriors(const Params& params);

std::shared_ptr<const ItemRows> shared_rows(const FittedRepresentation& represent,
                                            const Scores& scores);

/// How the classes of the labelled set show in a representation.
struct Response {
  Vector training_shares{};
  Matrix matrix{};       ///< M: column j is the mean row of class j. Empty without a labelled set.
  Vector class_sizes{};  ///< In the labelled set.
  Vector start{};        ///< Shares for IBU to start from, if the user has any.
  Vector edges{};        ///< Of classes that are bins of a number, where they are known.
  /// The represented labelled set, and its items of each class; null where only M is given.
  std::shared_ptr<const ItemRows> rows{};
  std::vector<Items> members{};
  std::optional<ClassMoments> probes{};  ///< These four are those of `Labelled`.
  double design_effect = 1;
  Reals weights{};
  LabelledGroups groups{};
  ShiftConstants constants{};
  /// Whether distributions need their loadings, as several samples are to be combined.
  bool is_joint = false;

  /// The effective sample size of each class.
  [[nodiscard]] Vector effective_sizes() const;
  [[nodiscard]] Index classes() const { return training_shares.size(); }
  /// At the training shares; empty without probes.
  [[nodiscard]] Vector mean_probes() const;
  /// The rows of M that some labelled item reaches.
  [[nodiscard]] Items reached_rows() const;
};

/// What trials on one model and one representation share.
struct LearntRepresentation {
  FittedRepresentation represent;
  Response response;
};

Response response_of(const FittedRepresentation& represent, const Labelled& labelled);
/// The same from its represented items, of which `members` lists those of each class.
Response response_of(const std::shared_ptr<const ItemRows>& rows, std::vector<Items> members,
                     const Labelled& labelled);
/// The same for several choices of the classes' members.
std::vector<Response> responses_of(const std::shared_ptr<const ItemRows>& rows,
                                   std::vector<std::vector<Items>> memberships,
                                   const Labelled& labelled);

}  // namespace ordq
