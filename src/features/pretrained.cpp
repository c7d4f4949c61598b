#include "features/pretrained.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <limits>
#include <mutex>
#include <numbers>

#include "core/parallel.hpp"
#include "worker/python_worker.hpp"

namespace ordq {
namespace {

constexpr int kTextsInBlock = 512;

/// The process's one worker for encoders.
class EncoderWorker {
 public:
  Record ask(const std::string& function, const PretrainedEncoder& encoder, Record arguments,
             const Place& place) {
    const std::scoped_lock lock(mutex_);
    return ask_alone(function, encoder, std::move(arguments), place);
  }

  Record embed(const PretrainedEncoder& encoder, const Documents& texts, int threads) {
    lent_ += threads;
    const std::scoped_lock lock(mutex_);
    Record arguments;
    arguments.set("texts", texts);
    arguments.set("threads", lent_.fetch_sub(threads));
    return ask_alone("embed", encoder, std::move(arguments), {});
  }

 private:
  Record ask_alone(const std::string& function, const PretrainedEncoder& encoder, Record arguments,
                   const Place& place) {
    if (!worker_ || !worker_->running()) start(place);
    arguments.set("name", encoder.name);
    arguments.set("revision", encoder.revision);
    arguments.set("rule", encoder.rule);
    Record answer = worker_->call({.function = "encoders." + function,
                                   .arguments = std::move(arguments),
                                   .seconds = std::numeric_limits<double>::infinity()});
    if (answer.has("cause")) throw InputError(answer.text("cause"), place, answer.text("fix"));
    return answer;
  }

  void start(const Place& place) {
    try {
      worker_ = std::make_unique<PythonWorker>();
    } catch (const std::runtime_error& error) {
      const std::string_view reason = error.what();
      throw InputError(
          fmt::format("a pretrained encoder is run by Python, which failed: {}",
                      reason.substr(reason.rfind('\n') + 1)),
          place,
          "install the extra `ordq[text]`, or run `pip install sentence-transformers`; "
          "ORDQ_PYTHON can name the interpreter that has them");
    }
  }

  std::mutex mutex_;
  std::atomic<int> lent_ = 0;
  std::unique_ptr<PythonWorker> worker_;
};

EncoderWorker& encoder_worker() {
  static EncoderWorker worker;
  // The child of a fork lacks the threads that held the mutex, or were lent.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&worker); });
  return worker;
}

std::optional<std::string> folder_named(const std::string& name, const std::string& job_folder) {
  namespace fs = std::filesystem;
  for (const fs::path& path : {fs::path(job_folder) / name, fs::path(name)}) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) return fs::canonical(path);
  }
  return std::nullopt;
}

}  // namespace

PretrainedEncoder PretrainedEncoder::named(const std::string& text, const std::string& job_folder) {
  if (const auto folder = folder_named(text, job_folder)) return {.name = *folder};
  PretrainedEncoder encoder = pinned(text);
  encoder.name = folder_named(encoder.name, job_folder).value_or(encoder.name);
  return encoder;
}

PretrainedEncoder PretrainedEncoder::pinned(const std::string& text) {
  const std::size_t mark = text.rfind('@');
  if (mark == std::string::npos) return {.name = text};
  return {.name = text.substr(0, mark), .revision = text.substr(mark + 1)};
}

void pin_encoder(DataSpec& spec, DatasetInfo& info, const Places& places) {
  if (spec.encoder.empty()) return;
  PretrainedEncoder encoder = PretrainedEncoder::named(spec.encoder, spec.folder);
  const Record found = encoder_worker().ask("find", encoder, {}, places.of("data.encoder"));
  encoder.revision = found.text("revision");
  spec.encoder = encoder.text();
  info.width += found.integer("width");
}

TextBlocks::TextBlocks(const Documents& texts) : positions_(texts.size()) {
  Items order = all_items(count_of(texts));
  std::ranges::sort(order, {},
                    [&](int i) { return std::pair(texts[i].size(), std::string_view(texts[i])); });
  for (int distinct = 0; const int i : order) {
    if (distinct == 0 || texts[i] != blocks_.back().back()) {
      if (distinct++ % kTextsInBlock == 0) blocks_.emplace_back();
      blocks_.back().push_back(texts[i]);
    }
    positions_[i] = distinct - 1;
  }
}

Matrix TextBlocks::rows_from(const std::function<const Embeddings&(int block)>& of) const {
  Matrix rows(count_of(positions_), blocks_.empty() ? 0 : of(0).width);
  for (Index row = 0; const int position : positions_) {
    const auto own = of(position / kTextsInBlock).values.begin();
    std::copy_n(own + position % kTextsInBlock * rows.cols(), rows.cols(), &rows(row++, 0));
  }
  return rows;
}

Embeddings embed_block(const PretrainedEncoder& encoder, const Documents& texts, int threads) {
  const Matrix vectors = encoder_worker().embed(encoder, texts, threads).matrix("vectors");
  if (!vectors.allFinite())
    throw InputError(ticked(encoder.name) + " gives numbers that are not finite", {},
                     "choose another encoder");
  return Embeddings::of(vectors);
}

Matrix embed(const PretrainedEncoder& encoder, const Documents& texts, int threads,
             const Monitor& monitor) {
  const TextBlocks distinct(texts);
  std::vector<Embeddings> embedded(distinct.blocks().size());
  // Longer texts take longer. In a mixed order, the blocks so far tell the time that is left.
  Items order = all_items(count_of(embedded));
  std::ranges::sort(order, {}, [](int block) { return std::fmod(block * std::numbers::phi, 1); });
  for_each_monitored(
      count_of(order), 1,
      [&](int i) {
        embedded[order[i]] = embed_block(encoder, distinct.blocks()[order[i]], threads);
      },
      "embedding", monitor);
  return distinct.rows_from([&](int block) -> const Embeddings& { return embedded[block]; });
}

}  // namespace ordq
