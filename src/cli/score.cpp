#include <fmt/format.h>

#include <cmath>

#include "cli/commands.hpp"
#include "data/prevalences.hpp"
#include "measure/measures.hpp"
#include "numeric/products.hpp"

namespace ordq::cli {
namespace {

void require_same_samples(const Prevalences& truth, const Prevalences& estimates) {
  if (estimates.first_id != truth.first_id) {
    throw InputError(fmt::format("the ids start at {}, but those of {} at {}", estimates.first_id,
                                 truth.file, truth.first_id),
                     estimates.place(0),
                     "give each sample one row, under the same id in both files");
  }
  if (estimates.samples() == truth.samples()) return;
  throw InputError(fmt::format("the file has {}, but {} has {}",
                               counted(estimates.samples(), "sample"), truth.file, truth.samples()),
                   estimates.place(std::min(estimates.samples() - 1, truth.samples())),
                   "give each sample one row, under the same id in both files");
}

/// The true shares of N items are multiples of 1/N, up to the three decimals that files keep.
void warn_of_wrong_size(const Prevalences& truth, int size) {
  for (int row = 0; row < truth.samples(); ++row) {
    for (const double share : truth.shares.row(row)) {
      if (std::abs(share - std::rint(share * size) / size) <= 0.0005 + 1e-9) continue;
      fmt::print(stderr,
                 "warning: no sample of {} has the share {} of {}:{}; check `--sample-size`\n",
                 counted(size, "item"), share, truth.file, truth.lines[row]);
      return;
    }
  }
}

}  // namespace

int score(const ScoreOptions& options) {
  std::vector<Measure> measures;
  for (const std::string& name : options.measures) {
    const Measure& measure = measures.emplace_back(measure_named(name));
    if (!measure.smoothed || options.sample_size > 0) continue;
    throw InputError(
        fmt::format("{} smooths the shares by 1/(2N), and the files do not tell N", measure.label),
        {}, "add `--sample-size N`, the items in a sample");
  }
  const Prevalences truth = read_prevalences(options.truth);
  const Prevalences submitted = read_prevalences(options.estimates);
  require_same_samples(truth, submitted);
  // The truth's columns are the classes; numbered ones are in the order of their numbers.
  Names classes = numbers_below(count_of(truth.columns));
  if (positions_among(truth.columns, classes).empty()) classes = truth.columns;
  const Matrix shares = truth.shares_of(classes);
  const Matrix estimates = submitted.shares_of(classes);
  if (options.sample_size > 0) warn_of_wrong_size(truth, options.sample_size);

  for (const Measure& measure : measures) {
    const double epsilon = measure.smoothed ? smoothing_epsilon(options.sample_size) : 0;
    double sum = 0;
    for (Index row = 0; row < shares.rows(); ++row) {
      const auto real = shares.row(row);
      const auto estimate = estimates.row(row);
      sum += measure.error(span_of(real), span_of(estimate), epsilon);
    }
    fmt::print("{}{}\n", measures.size() > 1 ? std::string(measure.name) + ' ' : "",
               sum / truth.samples());
  }
  return kDone;
}

}  // namespace ordq::cli
