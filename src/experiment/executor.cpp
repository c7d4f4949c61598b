#include "experiment/executor.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/stopwatch.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

/// Runs `work` unless the entry has failed already, and notes what it throws.
template <class Work>
void attempt(Entry& entry, const Work& work) {
  if (entry.failed) return;
  try {
    work();
    return;
  } catch (const std::bad_alloc&) {
    entry.payload = "out of memory";
  } catch (const std::exception& error) {
    entry.payload = error.what();
  }
  entry.failed = true;
}

/// One unit on its way through the samples of a block.
struct Evaluation {
  Entry entry{};
  const LoadedModel::Quantifier* quantifier = nullptr;
  Sample* sample = nullptr;
  Matrix values{};
  int unconverged = 0;
  double seconds = 0;
};

}  // namespace

Executor::Executor(std::shared_ptr<const Study> study, std::shared_ptr<const Dataset> data)
    : study_(std::move(study)),
      data_(std::move(data)),
      pools_(kRepeatsKept),
      blocks_(std::max(
          1, kSampleItemsKept / kBlockSamples / std::max(study_->job.samples.size, 200))) {}

std::function<Outcome()> Executor::accept(Task task) {
  if (!task.fits.empty()) {
    auto slot = std::make_shared<Slot>();
    slot->fits = std::move(task.fits);
    slots_[task.slot] = std::move(slot);
  }
  const std::shared_ptr<const Slot> slot = task.is_fit() ? nullptr : slots_.at(task.slot);
  return [this, slot, task = std::move(task)] {
    const Stopwatch watch;
    Outcome outcome = task.is_fit() ? fit(task) : evaluate(task, *slot);
    outcome.task = task.id;
    outcome.seconds = watch.seconds();
    return outcome;
  };
}

std::shared_ptr<const Features> Executor::features(int repeat, std::optional<Stage> stage) const {
  const Repeat& split = study_->repeats[repeat];
  const std::shared_ptr<const EncodedPools> pools = pools_.get(repeat, [&] {
    return EncodedPools{.encoder =
                            Encoder(*data_, split.training_rows, study_->job.data.standardize)};
  });
  const Lazy<Features>* lazy = &pools->training;
  if (stage) lazy = *stage == Stage::kValidation ? &pools->validation : &pools->test;
  const Items& rows = stage ? split.samples(*stage).rows : split.training_rows;
  return {pools, &lazy->get([&] { return Features(pools->encoder.encode(*data_, rows)); })};
}

const LoadedModel& Executor::model(const Task& task, const Slot& slot) const {
  return slot.model.get([&] {
    std::vector<Record> states;
    states.reserve(slot.fits.size());
    for (const Bytes& bytes : slot.fits) states.push_back(unpack(bytes));
    return LoadedModel(
        assemble(study_->grid.models[task.model], states, *study_->repeats[task.repeat].training,
                 *features(task.repeat, std::nullopt)),
        *features(task.repeat, task.stage));
  });
}

Outcome Executor::fit(const Task& task) const {
  const Repeat& repeat = study_->repeats[task.repeat];
  Entry entry{.key = repeat.fits[task.fit].key};
  double seconds = 0;
  attempt(entry, [&] {
    const std::shared_ptr<const Features> training = features(task.repeat, std::nullopt);
    const Stopwatch watch;
    entry.payload = pack(run_fit(repeat.fits[task.fit].spec, *repeat.training, *training));
    seconds = watch.seconds();
  });
  return {.entries = {std::move(entry)}, .entry_seconds = {seconds}};
}

Outcome Executor::evaluate(const Task& task, const Slot& slot) const {
  Outcome outcome;
  for (auto first = task.units.begin(), end = first; first != task.units.end(); first = end) {
    end = std::find_if(first, task.units.end(),
                       [&](const Unit& unit) { return unit.block != first->block; });
    evaluate_block(task, {first, end}, slot, outcome);
  }
  return outcome;
}

// Samples are the outer loop, so each is gathered once for all trials that share an embedding.
void Executor::evaluate_block(const Task& task, std::span<const Unit> units, const Slot& slot,
                              Outcome& outcome) const {
  const SampleSet& set = study_->repeats[task.repeat].samples(task.stage);
  const int number = units.front().block;
  const int count = set.block_size(number);
  const bool validating = task.stage == Stage::kValidation;

  std::shared_ptr<const Block> block;
  std::map<const ItemRows*, Sample> samples;
  std::vector<Evaluation> evaluations(units.size());
  for (std::size_t i = 0; i < units.size(); ++i) {
    const Trial& trial = study_->grid.trials[units[i].trial];
    Evaluation& evaluation = evaluations[i];
    evaluation.entry.key = set.outcome_key(trial, number);
    attempt(evaluation.entry, [&] {
      block = blocks_.get({task.repeat, task.stage, number}, [&] {
        return Block{.shares = set.series.shares(number * kBlockSamples, count),
                     .samples = set.series.draw(number * kBlockSamples, count, set.members)};
      });
      evaluation.quantifier = &model(task, slot).quantifier(trial);
      evaluation.sample = &samples[evaluation.quantifier->rows];
      evaluation.values.resize(count, validating ? count_of(study_->measures) : study_->classes());
    });
  }

  Stopwatch watch;
  for (int row = 0; row < count; ++row) {
    for (auto& [rows, sample] : samples) sample.assign(*rows, block->samples[row]);
    for (Evaluation& evaluation : evaluations) {
      attempt(evaluation.entry, [&] {
        const Estimate estimate = evaluation.quantifier->solver(*evaluation.sample);
        if (!estimate.shares.allFinite()) throw std::runtime_error("an estimate is not finite");
        if (!estimate.converged) ++evaluation.unconverged;
        auto values = evaluation.values.row(row);
        const auto truth = block->shares.row(row);
        if (validating) {
          study_->measure(span_of(truth), span_of(estimate.shares), span_of(values));
        } else {
          values = estimate.shares;
        }
      });
      evaluation.seconds += watch.lap();
    }
  }

  for (Evaluation& evaluation : evaluations) {
    attempt(evaluation.entry, [&] {
      Record record;
      record.set("values", evaluation.values);
      record.set("unconverged", evaluation.unconverged);
      evaluation.entry.payload = pack(record);
    });
    outcome.entries.push_back(std::move(evaluation.entry));
    outcome.entry_seconds.push_back(evaluation.seconds);
  }
}

}  // namespace ordq
