#include "workflow/sample_reader.hpp"

#include <sys/stat.h>

#include <ctime>
#include <filesystem>

#include "features/encoder.hpp"
#include "features/pretrained.hpp"
#include "workflow/archives.hpp"

namespace ordq {
namespace {

using StampedPath = Portable<std::pair<std::string, Key>>;

/// Input: the `SampleReader`.
Artifact summarise_file(Inputs inputs, const Call& call) {
  const auto& [path, stamp] = call.arguments.as<StampedPath>().held;
  if (stamp_of(path) != stamp) throw std::runtime_error("this rank does not see " + path);
  Notices warnings;
  const Rows rows = inputs[0].as<SampleReader>().read(path, warnings);
  return Artifact::of(FileSummary::of(rows, warnings));
}

constexpr Operation kSummarise{.name = "summarise file", .run = each_call<summarise_file>};

}  // namespace

FileSummary FileSummary::of(const Rows& rows, const Notices& warnings) {
  return {
      .hash = rows.hash(Key()),
      .items = rows.count(),
      .missing = rows.missing(),
      .warnings = column_of<Names>(warnings, [](const Notice& own) { return own.message.text(); })};
}

SampleReader::SampleReader(const Dataset& data, const DataSpec& spec)
    : data_table_(to_toml(spec)),
      columns_{.features = data.features, .text_column = data.text_column, .plan = data.plan} {}

Rows SampleReader::read(const std::string& path, Notices& warnings) const {
  return reader_.get([&] { return UnlabelledReader(columns_, parse_data_table(data_table_)); })
      .read(path, warnings);
}

std::optional<Key> stamp_of(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  const Key stamp = Key().with(path, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                               file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
  // Where times are whole seconds, a second edit within one would not show, so a stamp from that
  // second must never match again.
  const bool may_still_change =
      file.st_ctim.tv_nsec == 0 && std::abs(std::time(nullptr) - file.st_ctim.tv_sec) < 2;
  return may_still_change ? stamp.with(std::chrono::system_clock::now().time_since_epoch().count())
                          : stamp;
}

TaskPtr summary_task(const TaskPtr& reader, const std::string& path, const Key& stamp) {
  constexpr double kUsualSeconds = 0.01;
  return make_task(reader->key.with(stamp),
                   {.operation = &kSummarise,
                    .arguments = Artifact::of(StampedPath{{path, stamp}}),
                    .retention = Retention::kSaved,
                    .batch = Key(),
                    .cost = kUsualSeconds,
                    .activity = "reading"},
                   {reader});
}

const Operation& summary_operation() { return kSummarise; }

Rows FileBlock::rows(int file, const SampleReader& reader) const {
  if (const auto found = sent.find(file); found != sent.end()) return found->second;
  if (std::error_code ignored; std::filesystem::is_regular_file(paths[file], ignored)) {
    try {
      Notices told_before;
      Rows own = reader.read(paths[file], told_before);
      if (own.hash(Key()) == hashes[file]) return own;
    } catch (const std::runtime_error& error) {
      throw SourceUnreachable(error.what());
    }
  }
  throw SourceUnreachable("this rank does not see " + paths[file]);
}

const std::deque<Features>& features_of_files(Inputs inputs) {
  return inputs[0].derived(Key().with("features"), [&] {
    const auto& block = inputs[0].as<FileBlock>();
    const auto& [width, embedded] = inputs[3].as<Embeddings>();
    std::deque<Features> features;
    auto next = embedded.begin();
    for (int file = 0; file < count_of(block.paths); ++file) {
      Rows rows = block.rows(file, inputs[1].as<SampleReader>());
      if (width > 0) rows.embeddings.resize(rows.count(), width);
      std::copy_n(next, rows.embeddings.size(), rows.embeddings.data());
      next += rows.embeddings.size();
      features.emplace_back(inputs[2].as<Encoder>().encode(rows, all_items(rows.count())));
    }
    return features;
  });
}

}  // namespace ordq
