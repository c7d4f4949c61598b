#include "infer/pick/bands.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "table/known_values.hpp"

namespace ordq {
namespace {

constexpr int kMostAnswers = 100;

BandVariances aimed(const Names& classes, const Matrix& variances, std::optional<int> aim) {
  if (!aim) return {.classes = classes, .variances = variances};
  return {.classes = {classes[*aim]}, .variances = variances.col(*aim)};
}

}  // namespace

ProbabilityBands::ProbabilityBands(Names classes, bool ordered, std::optional<int> aim)
    : classes_(std::move(classes)), ordered_(ordered || classes_.size() == 2), aim_(aim) {}

BandedRows ProbabilityBands::add(const Matrix& probabilities) {
  constexpr double kLeastVariance = 1e-9;
  const Matrix variances = probabilities.array() * (1 - probabilities.array());
  const Vector expected_classes = probabilities * as_vector(all_items(probabilities.cols()));
  BandedRows banded;
  for (Index row = 0; row < probabilities.rows(); ++row) {
    int likeliest = 0;
    const double certainty = probabilities.row(row).maxCoeff(&likeliest);
    double key = ordered_ ? expected_classes[row] : likeliest + certainty;
    if (aim_) {
      key = probabilities(row, *aim_);
      likeliest = key > 0.5 ? 1 : 0;
    }
    const double variance = aim_ ? variances(row, *aim_) : variances.row(row).sum();
    const int half_octave = -std::ilogb(std::pow(std::max(variance, kLeastVariance), 2));
    const int band =
        bands_.try_emplace(half_octave * count_of(classes_) + likeliest, count_of(rows_))
            .first->second;
    if (band == count_of(rows_)) {
      rows_.push_back(0);
      sums_.emplace_back(Vector::Zero(probabilities.cols()));
    }
    ++rows_[band];
    sums_[band] += variances.row(row);
    banded.bands.push_back(band);
    banded.keys.push_back(key);
  }
  return banded;
}

BandVariances ProbabilityBands::variances() const {
  Matrix means(rows_.size(), classes_.size());
  for (Index band = 0; band < means.rows(); ++band) means.row(band) = sums_[band] / rows_[band];
  return aimed(classes_, means, aim_);
}

int AnswerBands::number_of(const std::string& answer) {
  constexpr int kMostSpellings = 10 * kMostAnswers;
  if (const auto known = by_spelling_.find(answer); known != by_spelling_.end())
    return known->second;
  if (count_of(by_spelling_) == kMostSpellings) return kMostAnswers;
  const int number = KnownValues(answers_).find(answer).value_or(count_of(answers_));
  if (number == count_of(answers_) && number < kMostAnswers) answers_.emplace_back(trim(answer));
  return by_spelling_[answer] = number;
}

BandedRows AnswerBands::add(const std::vector<Documents>& answers) {
  constexpr int kMostBands = 10'000;
  BandedRows banded;
  Labels said(answers.size());
  for (std::size_t row = 0; row < answers.front().size(); ++row) {
    for (int model = 0; const Documents& own : answers) said[model++] = number_of(own[row]);
    std::ranges::sort(said);
    banded.keys.push_back(as_vector(said).mean());
    auto band = bands_.lower_bound(said);  // Past the limit, rows join the band that comes next.
    if (band == bands_.end() || (band->first != said && count_of(rows_) < kMostBands)) {
      band = bands_.emplace_hint(band, said, count_of(rows_));
      rows_.push_back(0);
    }
    ++rows_[band->second];
    banded.bands.push_back(band->second);
  }
  return banded;
}

BandVariances AnswerBands::variances(const std::string& aim) const {
  const std::optional<int> aimed_answer = KnownValues(answers_).find(aim);
  if (!aim.empty() && !aimed_answer)
    throw InputError("no prediction is " + ticked(aim), {},
                     suggest(aim, answers_, "without a model, aim at one of"));
  const Vector rows = vector_of(rows_);
  Matrix votes = Matrix::Zero(rows.size(), count_of(answers_) + 1);
  for (const auto& [said, band] : bands_) {
    for (const int answer : said) votes(band, answer) += 1.0 / count_of(said);
  }
  const Eigen::RowVectorXd shares = rows.transpose() * votes / rows.sum();
  if (shares.tail(1).sum() > 0.25)
    throw InputError("the predictions have too many distinct values, as scores or free text do", {},
                     "give probabilities to " + option("posteriors"));
  const Matrix probabilities = ((votes.rowwise() + shares) / 2).leftCols(count_of(answers_));
  return aimed(answers_, probabilities.array() * (1 - probabilities.array()),
               aim.empty() ? std::nullopt : aimed_answer);
}

}  // namespace ordq
