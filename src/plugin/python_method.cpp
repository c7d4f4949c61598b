#include "plugin/python_method.hpp"

#include "classify/kinds/stand_ins.hpp"
#include "core/random.hpp"

namespace ordq {
namespace {

ModelRecipe all_features_of_pool(const Params& /*params*/) {
  return {.validation = Validation{}, .own_classifier = kinds::all_features()};
}

std::vector<Estimate> estimates_in(const Record& answer) {
  const Matrix shares = answer.matrix("shares");
  std::vector<Estimate> estimates;
  for (const auto row : shares.rowwise()) estimates.push_back({.shares = row});
  if (!answer.has("low")) return estimates;
  const Matrix low = answer.matrix("low");
  const Matrix high = answer.matrix("high");
  for (Index row = 0; Estimate & estimate : estimates) {
    // A plug-in chooses the level of its own intervals.
    Interval ends{.low = low.row(row), .high = high.row(row)};
    estimate.distribution = {.estimate = shares.row(row++),
                             .marginals = [ends](double /*level*/) { return ends; }};
  }
  return estimates;
}

}  // namespace

const Method& plugin_method(const Bytes& packed) {
  static const Memo<Bytes, Method> known;
  return *known.get(packed, [&] {
    const Plugin plugin = unpack_plugin(packed);
    return Method{
        .name = plugin.target,
        .label = plugin.target,
        .help = "",
        .library = plugin.revision,
        .plugin = packed,
        .params = plugin.params() + (plugin.takes_features ? ParamTable{} : cross_fitting_params()),
        .model = plugin.takes_features ? all_features_of_pool : cross_validated,
        .representation = posteriors,
        .solver = nullptr,
        .cost = 1e-3};
  });
}

Record PythonMethod::rows_of(std::span<const Scores> pools) const {
  const auto part = plugin_.takes_features ? &Scores::features : &Scores::posteriors;
  Index items = 0;
  for (const Scores& pool : pools) items += (pool.*part).rows();
  Matrix dense(items, (pools.front().*part).cols());
  SparseRows sparse;
  for (Index first = 0; const Scores& pool : pools) {
    const Index count = (pool.*part).rows();
    dense.middleRows(std::exchange(first, first + count), count) = pool.*part;
    sparse.append(pool.sparse_features, all_items(count));
  }
  Record rows = python_rows(dense, sparse);
  rows.set("are_posteriors", !plugin_.takes_features);
  return rows;
}

PythonCall PythonMethod::fitting(std::string function) const {
  return plugin_.fitting(std::move(function), setting_, seed_, rows_of({&labelled_.scores, 1}),
                         labelled_.labels);
}

Record PythonMethod::fit() const {
  return plugin_.worker().call(fitting("methods.fit_and_pickle"));
}

std::vector<Estimate> PythonMethod::estimate(Named<Record> fitted, Named<std::vector<Scores>> pools,
                                             std::vector<Items> samples, int block) const {
  PythonWorker& worker = plugin_.worker();
  worker.hold(fitted.name, [&] {
    if (!fitted.value->has("pickled")) return fitting("methods.fit");
    return PythonCall{
        .function = "methods.unpickle", .arguments = *fitted.value, .seconds = plugin_.timeout};
  });
  const auto call_of = [&](std::string function, const Key& seed) {
    PythonCall call{.function = std::move(function),
                    .held = {{"method", fitted.name}},
                    .seconds = plugin_.timeout};
    call.arguments.set("seed", python_seed(seed));
    return call;
  };
  const Key pool = pools.name.with(fitted.name);
  worker.hold(pool, [&] {
    PythonCall call = call_of("methods.prepare", seed_);
    call.arguments.set("rows", rows_of(*pools.value));
    return call;
  });

  Rng rng(seed_.with("order", block));
  Items items;
  Items ends;
  for (Items& sample : samples) {
    rng.shuffle(sample);  // Samples are drawn class by class, which must tell a method nothing.
    items.insert(items.end(), sample.begin(), sample.end());
    ends.push_back(count_of(items));
  }
  PythonCall call = call_of("methods.estimate", seed_.with(block));
  call.held["pool"] = pool;
  call.arguments.set("classes", labelled_.classes());
  call.arguments.set("items", items);
  call.arguments.set("ends", ends);
  return estimates_in(worker.call(std::move(call)));
}

}  // namespace ordq
