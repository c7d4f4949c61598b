#include "measure/measures.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ordq {
namespace {

double size_of(Shares shares) { return static_cast<double>(shares.size()); }

/// Match distance: the area between the two cumulative distributions.
double md(Shares truth, Shares estimate, double /*epsilon*/) {
  double gap = 0;
  double area = 0;
  for (std::size_t i = 0; i + 1 < truth.size(); ++i) {
    gap += truth[i] - estimate[i];
    area += std::abs(gap);
  }
  return area;
}

double nmd(Shares truth, Shares estimate, double epsilon) {
  return md(truth, estimate, epsilon) / (size_of(truth) - 1);
}

/// sqrt(mean_{i: p_i > 0} sum_j |i - j| (p_j - e_j)^2 / (n - 1)), in one pass: `cross` gathers
/// each pair of a present class and a squared gap when the later of the two comes up.
double rnod(Shares truth, Shares estimate, double /*epsilon*/) {
  double present = 0;
  double squares = 0;
  double present_reach = 0;  // Sum of distances to the earlier present classes.
  double squares_reach = 0;  // Sum of distances times the earlier squared gaps.
  double cross = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double square = (truth[i] - estimate[i]) * (truth[i] - estimate[i]);
    const double is_present = truth[i] > 0 ? 1 : 0;
    cross += square * present_reach + is_present * squares_reach;
    present_reach += present += is_present;
    squares_reach += squares += square;
  }
  return std::sqrt(cross / present / (size_of(truth) - 1));
}

double ae(Shares truth, Shares estimate, double /*epsilon*/) {
  double sum = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) sum += std::abs(truth[i] - estimate[i]);
  return sum / size_of(truth);
}

double rae(Shares truth, Shares estimate, double epsilon) {
  double sum = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    sum += std::abs(truth[i] - estimate[i]) / (truth[i] + epsilon);
  }
  return sum / size_of(truth);
}

/// The smoothed vectors are not renormalised, as in QuaPy.
double kld(Shares truth, Shares estimate, double epsilon) {
  double sum = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    sum += (truth[i] + epsilon) * std::log((truth[i] + epsilon) / (estimate[i] + epsilon));
  }
  return sum;
}

}  // namespace

const std::vector<Measure>& all_measures() {
  static const std::vector<Measure> measures{
      {.name = "nmd", .label = "NMD", .ordinal = true, .error = nmd},
      {.name = "rnod", .label = "RNOD", .ordinal = true, .error = rnod},
      {.name = "md", .label = "MD", .ordinal = true, .error = md},
      {.name = "ae", .label = "AE", .ordinal = false, .error = ae},
      {.name = "rae", .label = "RAE", .ordinal = false, .smoothed = true, .error = rae},
      {.name = "kld", .label = "KLD", .ordinal = false, .smoothed = true, .error = kld}};
  return measures;
}

const Measure& measure_named(std::string_view name) {
  if (const Measure* known = find_named(all_measures(), casefold(name))) return *known;
  throw InputError("there is no measure " + ticked(name), {},
                   suggest(name, names_of(all_measures()), "the measures are"));
}

std::vector<Measure> measures_for(bool ordered) {
  std::vector<Measure> measures = all_measures();
  std::erase_if(measures, [&](const Measure& measure) { return measure.ordinal && !ordered; });
  return measures;
}

}  // namespace ordq
