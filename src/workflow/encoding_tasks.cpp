#include "workflow/encoding_tasks.hpp"

#include "features/encoder.hpp"
#include "workflow/archives.hpp"
#include "workflow/sample_reader.hpp"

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

PretrainedEncoder encoder_of(const Call& call) {
  return PretrainedEncoder::pinned(call.arguments.as<Portable<std::string>>().held);
}

/// Input: the texts of a block.
Artifact embed_texts(Inputs inputs, const Call& call) {
  return Artifact::of(embed_block(encoder_of(call), inputs[0].as<Portable<Documents>>().held));
}

/// Inputs: the data set, and the embeddings of each block.
Artifact attach_embeddings(Inputs inputs, const Call& /*call*/) {
  Dataset data = inputs[0].as<Dataset>();
  data.rows.embeddings = TextBlocks(data.rows.texts).rows_from([&](int block) -> const Embeddings& {
    return inputs[block + 1].as<Embeddings>();
  });
  return Artifact::of(std::move(data));
}

/// Inputs: a `FileBlock` and the `SampleReader`.
Artifact embed_files(Inputs inputs, const Call& call) {
  const auto& block = inputs[0].as<FileBlock>();
  Documents texts;
  for (int file = 0; file < count_of(block.paths); ++file) {
    Rows rows = block.rows(file, inputs[1].as<SampleReader>());
    std::ranges::move(rows.texts, std::back_inserter(texts));
  }
  return Artifact::of(Embeddings::of(embed(encoder_of(call), texts)));
}

constexpr Operation kEmbed{.name = "embed", .run = each_call<embed_texts>};
constexpr Operation kAttach{.name = "attach embeddings", .run = each_call<attach_embeddings>};
constexpr Operation kEmbedFiles{.name = "embed files", .run = each_call<embed_files>};

/// A small model's time on one core.
constexpr double kSecondsPerByte = 7e-5;

TaskPtr saved_embedding(const Operation& operation, const std::string& encoder, const Key& texts,
                        std::vector<TaskPtr> inputs, double bytes, Urgency urgency,
                        const TaskContext& context) {
  return make_task(texts.with(operation.name, PretrainedEncoder::pinned(encoder).revision,
                              transformers::embedding().revision),
                   context.place({.operation = &operation,
                                  .arguments = Artifact::of(Portable<std::string>{encoder}),
                                  .retention = Retention::kSaved,
                                  .cost = kSecondsPerByte * bytes,
                                  .cost_family = std::string(operation.name),
                                  .activity = "embedding"},
                                 urgency, "encode"),
                   std::move(inputs));
}

/// One for each block; each gives `Embeddings`. `encoder` is pinned.
std::vector<TaskPtr> embedding_tasks(const std::string& encoder,
                                     const std::shared_ptr<const TextBlocks>& texts,
                                     const TaskContext& context) {
  std::vector<TaskPtr> tasks;
  for (const Documents& block : texts->blocks()) {
    Key key = Key().with("texts");
    double bytes = 0;
    for (const std::string& text : block) {
      key = key.with(text);
      bytes += static_cast<double>(text.size());
    }
    const auto read = [texts, number = tasks.size()] {
      return Artifact::of(Portable<Documents>{texts->blocks()[number]});
    };
    tasks.push_back(saved_embedding(
        kEmbed, encoder, key, {make_task(key, {.source = read, .retention = Retention::kStreamed})},
        bytes, Urgency::kEncoding, context));
  }
  return tasks;
}

/// Gives the `Dataset` of `rows`, with the embeddings of these tasks.
TaskPtr embedded_dataset(const TaskPtr& rows, const std::vector<TaskPtr>& embeddings,
                         const TaskContext& context) {
  std::vector<TaskPtr> inputs{rows};
  std::ranges::copy(embeddings, std::back_inserter(inputs));
  return make_task(
      rows->key.with(embeddings.front()->key),
      context.place({.operation = &kAttach, .activity = "encoding"}, Urgency::kEncoding, "encode"),
      std::move(inputs));
}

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
          .data = rows,
          .encoder = encoder,
          .training = task(kEncode, {.rows = fitting.rows}, {rows, encoder}),
          .resampled = fitting.resampled
                           ? task(kEncode, {.rows = fitting.resampled->rows}, {rows, encoder})
                           : nullptr,
          .pools = {.validation = task(kEncode, {.rows = pools.validation}, {rows, encoder}),
                    .test = task(kEncode, {.rows = pools.test}, {rows, encoder})}};
}

TaskPtr file_embeddings(const std::string& encoder, const FilesToEmbed& files,
                        const TaskContext& context) {
  constexpr double kUsualBytes = 300;
  if (encoder.empty())
    return source_task(Key().with("no embeddings"), Artifact::of(Embeddings()), context.group);
  return saved_embedding(kEmbedFiles, encoder, files.contents, {files.block, files.reader},
                         kUsualBytes * files.items, Urgency::kScoring, context);
}

std::vector<const Operation*> encoding_operations() {
  return {&kFitEncoder, &kEncode, &kEmbed, &kAttach, &kEmbedFiles, &summary_operation()};
}

}  // namespace ordq
