#include "quantify/committees.hpp"

#include <algorithm>
#include <stdexcept>

#include "numeric/simplex.hpp"

namespace ordq {
namespace {

// A panel says what each of its members sees, and how their estimates, a row each, are joined, up
// to a factor. Without members it leaves the method as it is.

/// The committee's own columns, or else the posteriors: those that are given, or of one member.
const Matrix& chances_in(const Scores& scores) {
  return scores.features.size() > 0 ? scores.features : scores.posteriors;
}

/// Member j tells class j, as class 1, from the rest.
class OneVsAll {
 public:
  static constexpr const char* kName = "one-vs-all";

  OneVsAll(const Params& /*params*/, Vector training_shares)
      : shares_(std::move(training_shares)) {}

  [[nodiscard]] int members() const { return shares_.size() > 2 ? count_of(shares_) : 0; }
  static int label(int member, int label) { return label == member ? 1 : 0; }
  [[nodiscard]] Vector training_shares(int member) const {
    return Eigen::Vector2d(1 - shares_[member], shares_[member]);
  }
  static Scores scores(int member, const Scores& all) {
    Matrix sides = chances_in(all).col(member).replicate(1, 2);
    sides.col(0) = 1 - sides.col(1).array();
    return scores_from(std::move(sides));
  }
  static Vector join(const Matrix& estimates) { return estimates.col(1); }

 private:
  Vector shares_;
};

bool keeps_nearest(const Params& params) {
  return params.has("policy") && params.word("policy") == "ptr";
}

/// Pérez-Gállego et al. (2017, 2019): each member is fitted at other class shares.
class Ensemble {
 public:
  static constexpr const char* kName = "ensemble";

  Ensemble(const Params& params, const Vector& training_shares)
      : shares_(params.integer("members"), training_shares.size()),
        kept_(keeps_nearest(params) ? params.integer("keep") : members()) {
    for (int member = 0; member < members(); ++member)
      shares_.row(member) = member_shares(member, count_of(training_shares));
  }

  [[nodiscard]] int members() const { return static_cast<int>(shares_.rows()); }
  static int label(int /*member*/, int label) { return label; }
  [[nodiscard]] Vector training_shares(int member) const { return shares_.row(member); }
  [[nodiscard]] Scores scores(int member, const Scores& all) const {
    return scores_from(all.features.middleCols(member * shares_.cols(), shares_.cols()));
  }
  /// The mean of those members whose training shares are nearest to the mean of all.
  [[nodiscard]] Vector join(const Matrix& estimates) const {
    const Eigen::RowVectorXd mean = estimates.colwise().mean();
    const Vector gaps = (shares_.rowwise() - mean).rowwise().squaredNorm();
    Items nearest = all_items(members());
    std::ranges::stable_sort(nearest, {}, [&](int member) { return gaps[member]; });
    nearest.resize(kept_);
    return estimates(nearest, Eigen::all).colwise().sum();
  }

 private:
  Matrix shares_;
  int kept_;
};

template <class Panel>
Labelled labelled_of_member(const Panel& panel, int member, const Labelled& all) {
  Labelled own{.training_shares = panel.training_shares(member), .labels = all.labels};
  for (int& label : own.labels) label = Panel::label(member, label);
  if (!own.labels.empty()) own.scores = panel.scores(member, all.scores);
  return own;
}

template <class Panel>
Response response_of_member(const Panel& panel, int member, const Response& all) {
  Response own{.training_shares = panel.training_shares(member)};
  if (all.matrix.size() == 0) return own;
  const Index width = all.matrix.rows() / panel.members();
  own.matrix.setZero(width, own.classes());
  own.class_sizes.setZero(own.classes());
  for (int label = 0; label < all.classes(); ++label) {
    const int merged = Panel::label(member, label);
    own.matrix.col(merged) +=
        all.class_sizes[label] * all.matrix.col(label).segment(member * width, width);
    own.class_sizes[merged] += all.class_sizes[label];
  }
  own.matrix.array().rowwise() /= own.class_sizes.transpose().array();
  return own;
}

template <class Panel>
FittedRepresentation represent_members(const Panel& panel, const Representation& base,
                                       const Labelled& labelled) {
  if (panel.members() == 0) return base.learn(labelled);
  std::vector<FittedRepresentation> fitted(panel.members());
  for (int member = 0; FittedRepresentation & represent : fitted)
    represent = base.learn(labelled_of_member(panel, member++, labelled));
  return [panel, fitted](const Scores& scores) {
    return ItemRows::side_by_side(
        panel.members(), [&](int member) { return fitted[member](panel.scores(member, scores)); });
  };
}

template <class Panel>
Solver join_members(const Panel& panel, std::vector<Solver> solvers) {
  return [panel, solvers = std::move(solvers)](Sample& sample) {
    Matrix estimates;
    Termination stop = Termination::kConverged;
    for (int member = 0; member < panel.members(); ++member) {
      Sample part = sample.part(member, panel.members());
      const Estimate own = solvers[member](part);
      if (member == 0) estimates.resize(panel.members(), own.shares.size());
      estimates.row(member) = own.shares;
      stop = std::max(stop, own.stop);
    }
    return clipped(panel.join(estimates), stop);
  };
}

using IsAsked = bool (*)(const Params& params);

template <class Panel>
Method on_panel(Method method, IsAsked is_asked) {
  method.representation = [single = method.representation,
                           is_asked](const Params& params) -> Representation {
    Representation base = single(params);
    if (!is_asked(params)) return base;
    return {.name = base.name + ' ' + Panel::kName, .learn = [=](const Labelled& labelled) {
              return represent_members(Panel(params, labelled.training_shares), base, labelled);
            }};
  };
  method.solver = [single = method.solver, is_asked](const Params& params,
                                                     const Response& response) {
    if (!is_asked(params)) return single(params, response);
    const Panel panel(params, response.training_shares);
    std::vector<Solver> solvers(panel.members());
    for (int member = 0; Solver & solver : solvers)
      solver = single(params, response_of_member(panel, member++, response));
    return solvers.empty() ? single(params, response) : join_members(panel, std::move(solvers));
  };
  return method;
}

int members_asked(const Params& params) {
  return params.has("members") ? params.integer("members") : 0;
}

void check_policy(const Params& params) {
  if (params.has("keep") && !params.has("policy"))
    throw std::invalid_argument("`keep` needs `policy = \"ptr\"`");
  if (keeps_nearest(params) && params.integer("keep") > members_asked(params))
    throw std::invalid_argument(
        "`policy = \"ptr\"` needs at least as many `members` as it is to `keep`");
}

/// Without members these keys are dropped, so a plain method's setting does not list them.
Param left_out_by_default(Param param) {
  param.derive = [](const Params&) { return std::optional<Value>(); };
  return param;
}

ParamTable ensemble_params() {
  Param keep = integer_param("keep", 1, {.low = 1, .high = 1000},
                             "number of members that the policy `ptr` keeps");
  keep.derive = [](const Params& given) -> std::optional<Value> {
    if (!keeps_nearest(given)) return std::nullopt;
    return std::int64_t{std::max(members_asked(given) / 2, 1)};
  };
  keep.derived_default = "half";
  return {left_out_by_default(
              integer_param("members", 0, {.low = 2, .high = 1000, .or_zero = true},
                            "average this many quantifiers, each fitted at other class shares")),
          left_out_by_default(
              choice_param("policy", {"ave", "ptr"},
                           "average all members, or those fitted nearest to that average")),
          keep};
}

Method on_committees(Method method, const ParamTable& keys, IsAsked one_vs_all) {
  method.params = method.params + keys;
  method.model = [single = method.model, one_vs_all](const Params& params) {
    check_policy(params);
    ModelRecipe recipe = single(params);
    recipe.committee = {.members = members_asked(params), .one_vs_all = one_vs_all(params)};
    return recipe;
  };
  return on_panel<Ensemble>(on_panel<OneVsAll>(std::move(method), one_vs_all),
                            [](const Params& params) { return members_asked(params) > 0; });
}

}  // namespace

ParamTable committee_params() {
  return ParamTable{left_out_by_default(
             flag_param("one_vs_all", false, "fit a binary quantifier for each class"))} +
         ensemble_params();
}

Method with_committees(Method base) {
  return on_committees(std::move(base), committee_params(), [](const Params& params) {
    return params.has("one_vs_all") && params.flag("one_vs_all");
  });
}

Method binary_with_committees(Method base) {
  base.help += ", one class against the rest";
  return on_committees(std::move(base), ensemble_params(), always);
}

}  // namespace ordq
