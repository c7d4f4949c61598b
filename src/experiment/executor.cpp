#include "experiment/executor.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "experiment/block_evaluation.hpp"
#include "experiment/spool.hpp"

namespace ordq {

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
    return EncodedPools{.encoder = Encoder(*data_, split.pools.train, study_->job.data)};
  });
  const Lazy<Features>& lazy = stage ? pools->stages[*stage] : pools->training;
  const Items* rows = &split.pools.train;
  if (stage) rows = *stage == Stage::kValidation ? &split.pools.validation : &split.pools.test;
  return {pools, &lazy.get([&] { return Features(pools->encoder.encode(data_->rows, *rows)); })};
}

const LoadedModel& Executor::model(const Task& task, const Slot& slot) const {
  return slot.model.get([&] {
    std::vector<Record> states;
    states.reserve(slot.fits.size());
    for (const Bytes& bytes : slot.fits) states.push_back(unpack(bytes));
    return LoadedModel(assemble(study_->grid.models[task.model], states,
                                *study_->repeats[task.repeat].training,
                                *features(task.repeat, std::nullopt)));
  });
}

Outcome Executor::fit(const Task& task) const {
  const Repeat& repeat = study_->repeats[task.repeat];
  Entry entry{.key = repeat.fits[task.fit].key};
  double seconds = 0;
  entry.attempt([&] {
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
    if (task.samples.empty()) {
      evaluate_drawn(task, {first, end}, slot, outcome);
    } else {
      evaluate_files(task, {first, end}, slot, outcome);
    }
  }
  return outcome;
}

void Executor::evaluate_drawn(const Task& task, std::span<const Unit> units, const Slot& slot,
                              Outcome& outcome) const {
  const SampleSet& set = study_->repeats[task.repeat].samples(task.stage);
  const int number = units.front().block;
  std::shared_ptr<const Block> block;
  const ScoredItems* pool = nullptr;
  BlockEvaluation evaluation(*study_, task, units, [&](const Trial& trial) -> const auto& {
    block = blocks_.get({task.repeat, task.stage, number}, [&] {
      return Block{.shares = set.shares(number), .samples = set.draw(number)};
    });
    pool = &slot.pool.get(
        [&] { return ScoredItems(model(task, slot), *features(task.repeat, task.stage)); });
    const LoadedModel::Quantifier& quantifier = model(task, slot).quantifier(trial);
    static_cast<void>(
        pool->rows(*quantifier.embedding));  // Now, so that no sample is timed for it.
    return quantifier;
  });
  for (int row = 0; block && row < count_of(block->samples); ++row) {
    const auto truth = block->shares.row(row);
    evaluation.add_sample([&]() -> const auto& { return *pool; }, block->samples[row],
                          span_of(truth));
  }
  evaluation.finish(outcome);
}

void Executor::evaluate_files(const Task& task, std::span<const Unit> units, const Slot& slot,
                              Outcome& outcome) const {
  const Matrix shares =
      study_->repeats[task.repeat].samples(task.stage).shares(units.front().block);
  const Items items = all_items(study_->job.samples.size);
  BlockEvaluation evaluation(*study_, task, units, [&](const Trial& trial) -> const auto& {
    return model(task, slot).quantifier(trial);
  });
  for (int row = 0; row < count_of(task.samples); ++row) {
    std::optional<ScoredItems> sample;
    const auto scored = [&]() -> const ScoredItems& {
      return sample ? *sample
                    : sample.emplace(model(task, slot), Features(Spool::unpack(task.samples[row])));
    };
    const auto truth = shares.row(row);
    evaluation.add_sample(scored, items, span_of(truth));
  }
  evaluation.finish(outcome);
}

}  // namespace ordq
