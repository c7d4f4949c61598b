#include "workflow/encoding_tasks.hpp"

#include "features/encoder.hpp"

namespace ordq {
namespace {

struct EncodingArguments {
  Items rows{};
  std::string data_table{};  ///< As TOML, for the task that fits the encoder.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & rows & data_table;
  }
};

/// Input: the data set.
Artifact fit_encoder(Inputs inputs, const Call& call) {
  const auto& [rows, table] = call.arguments.as<EncodingArguments>();
  return Artifact::of(Encoder(inputs[0].as<Dataset>(), rows, parse_data_table(table)));
}

/// Inputs: the data set and the encoder.
Artifact encode_rows(Inputs inputs, const Call& call) {
  return Artifact::sharing(std::make_shared<const Features>(inputs[1].as<Encoder>().encode(
      inputs[0].as<Dataset>().rows, call.arguments.as<EncodingArguments>().rows)));
}

constexpr Operation kFitEncoder{.name = "fit encoder", .run = each_call<fit_encoder>};
constexpr Operation kEncode{.name = "encode", .run = each_call<encode_rows>};

}  // namespace

EncodingTasks encoding_tasks(const Study& study, const Pools& pools, const Fitting& fitting,
                             const std::shared_ptr<const Dataset>& data,
                             const std::shared_ptr<const TextBlocks>& texts,
                             const TaskContext& context) {
  constexpr double kSecondsPerNumber = 5e-9;
  const auto task = [&](const Operation& operation, EncodingArguments arguments,
                        std::vector<TaskPtr> inputs) {
    const double numbers =
        static_cast<double>(study.info.numbers_per_item()) * count_of(arguments.rows);
    const Key key = fitting.key.with(operation.name, ItemsView(arguments.rows));
    return make_task(key,
                     context.place({.operation = &operation,
                                    .arguments = Artifact::of(std::move(arguments)),
                                    .retention = Retention::kUntilGroupEnds,
                                    .cost = kSecondsPerNumber * numbers,
                                    .cost_family = study.info.has_text ? "encode text" : "encode",
                                    .activity = "encoding"},
                                   Urgency::kEncoding, "encode"),
                     std::move(inputs));
  };
  TaskPtr rows = make_task(study.info.hash.with("rows"),
                           {.source = [data] { return Artifact::sharing(data); }});
  std::vector<TaskPtr> embeddings;
  if (texts) {
    embeddings = embedding_tasks(study.job.data.encoder, texts, context);
    rows = embedded_dataset(rows, embeddings, context);
  }
  const TaskPtr encoder =
      task(kFitEncoder, {.rows = fitting.rows, .data_table = to_toml(study.job.data)}, {rows});
  return {.embeddings = std::move(embeddings),
          .encoder = encoder,
          .training = task(kEncode, {.rows = fitting.rows}, {rows, encoder}),
          .pools = {.validation = task(kEncode, {.rows = pools.validation}, {rows, encoder}),
                    .test = task(kEncode, {.rows = pools.test}, {rows, encoder})}};
}

std::vector<const Operation*> encoding_operations() { return {&kFitEncoder, &kEncode}; }

}  // namespace ordq
