#include "infer/gap_messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ordq {
namespace {

std::string both_sets(const SampleSums& sums, int input, const Names& labelled) {
  const auto found = sums.unseen.find(input);
  if (found == sums.unseen.end()) return "";
  return fmt::format(" (the new rows have {}{})", listed(found->second),
                     labelled.empty() ? "" : ", and the labelled ones " + listed(labelled));
}

std::string answers_text(const Quantifier& quantifier, const GivenScores& given,
                         const SampleSums& sums, double share) {
  return fmt::format("{:.0f}% of its answers are blank or new to the model{}", 100 * share,
                     both_sets(sums, 0, given.answers_in(quantifier.labelled.scores.labels)));
}

std::string input_text(const Quantifier& quantifier, const SampleSums& sums, int input) {
  const std::vector<Feature>& columns = quantifier.preprocessor.layout.features;
  const std::string rates =
      fmt::format("in {:.0f}% of its rows, against {:.0f}% of the labelled ones",
                  100 * sums.gaps[input] / sums.weight, 100 * quantifier.inputs.gap_rates[input]);
  if (input > count_of(columns)) return "the text is blank " + rates;
  if (input == count_of(columns))
    return (quantifier.preprocessor.layout.text_column >= 0 ? "the text has no known word "
                                                            : "no known sparse feature is set ") +
           rates;
  return fmt::format("column {} is {} {}{}", ticked(columns[input].name),
                     sums.unseen.contains(input) ? "blank or new to the model" : "blank", rates,
                     both_sets(sums, input, columns[input].categories));
}

/// Names the inputs with the largest excess. `share` is that of the unusable answers.
std::string cause_text(const Quantifier& quantifier, const SampleSums& sums, double share) {
  constexpr int kMostInputsNamed = 2;
  if (const auto* given = std::get_if<GivenScores>(&quantifier.preprocessor.encoding))
    return answers_text(quantifier, *given, sums, share);
  if (sums.gaps.size() == 0) return "many of its values are blank or new to the model";
  const auto& [parts, gap_rates] = quantifier.inputs;
  const Vector excess = parts.cwiseProduct(sums.gaps / sums.weight - gap_rates).cwiseMax(0);
  Items inputs = all_items(excess.size());
  std::erase_if(inputs, [&](int input) { return excess[input] == 0; });
  std::ranges::stable_sort(inputs, std::greater(), [&](int input) { return excess[input]; });
  Names causes;
  for (int named = 0; named < std::min(count_of(inputs), kMostInputsNamed); ++named)
    causes.push_back(input_text(quantifier, sums, inputs[named]));
  if (const int further = count_of(inputs) - count_of(causes); further > 0)
    causes.push_back("the like holds for " + counted(further, "further column"));
  return fmt::format("{}", fmt::join(causes, ", and "));
}

}  // namespace

void require_usable_rows(const Quantifier& quantifier, const SampleSums& sums, double left_out,
                         const std::string& name, int samples) {
  constexpr double kAll = 1 - 1e-12;
  if (sums.gold > 0) return;
  const double by_chance =
      samples * std::pow(quantifier.labelled.usual_loss.mean, static_cast<double>(sums.items));
  if (left_out < kAll && (sums.loss < kAll * sums.weight || by_chance > 1 - kUsualLevel)) return;
  throw InputError(
      fmt::format("the model can use no row of sample {}: {}",
                  ticked(name.empty() ? "(empty)" : name), cause_text(quantifier, sums, 1)),
      {}, "write the values as in the labelled file, or leave this sample out");
}

void warn_of_gaps(const Quantifier& quantifier, const SampleSums& sums, SampleEstimate& estimate) {
  const MissingInformation& missing = estimate.missing;
  const double variance_of_half =
      (1 / estimate.effective_size() + 1 / quantifier.labelled.usual_loss.rows) / 4;
  if (missing.total() <= std::sqrt(variance_of_half)) return;
  estimate.warnings.push_back(
      fmt::format("{}; so {:.0f}% of the information on its classes is missing, {}",
                  cause_text(quantifier, sums, std::max(missing.left_out, sums.loss / sums.weight)),
                  100 * missing.total(),
                  estimate.distribution.marginals ? "which its intervals allow for"
                                                  : "and a share may be off by as much"));
}

}  // namespace ordq
