#include "workflow/sample_files.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/archive.hpp"
#include "core/parallel.hpp"
#include "core/status.hpp"
#include "core/version.hpp"
#include "data/paths.hpp"
#include "data/prevalences.hpp"
#include "engine/scheduler.hpp"
#include "table/cell_text.hpp"

namespace ordq {
namespace {

/// The files of a folder, one for each row of the prevalences if there are any.
Names sample_paths(const std::string& folder, const Prevalences& truth, int wanted,
                   const Place& key) {
  const std::map<std::int64_t, std::string> files = numbered_files(folder);
  const auto& [last, last_path] = *files.rbegin();
  if (truth.samples() > 0 && last >= truth.samples() && files.contains(0)) {
    throw InputError(fmt::format("the prevalences end after {}, but there is the file {}",
                                 counted(truth.samples(), "sample"), last_path),
                     truth.place(truth.samples() - 1), "give each sample file its row");
  }
  const std::int64_t all = truth.samples() > 0 ? truth.samples() : last + 1;
  if (wanted > all) {
    throw InputError(fmt::format("{} has only {}", folder, counted(all, "sample")), key,
                     "lower the number, or remove the key to use all files");
  }
  // Ids from 1 may mean a lost first row, so then only a whole folder shows that the rows fit.
  const bool whole = wanted == 0 || truth.first_id > 0;
  Names paths = files_in_sequence(files, whole ? all : wanted, [&](int number) {
    return truth.samples() > 0 ? truth.place(number) : Place{.file = folder};
  });
  if (wanted > 0) paths.resize(wanted);
  return paths;
}

/// A header names the classes or their labels. It may also number them from 0, unless their order
/// is merely that of the alphabet.
Matrix shares_by_class(const Prevalences& truth, const Dataset& data, const DataSpec& spec,
                       Notices& notices) {
  const Names& labels = data.class_labels;
  std::optional<Matrix> shares = truth.shares_of(labels);
  if (!shares) shares = truth.shares_of(data.info.classes);
  if (shares) return *shares;
  shares = truth.shares_of(numbers_below(count_of(labels)));
  const bool ranked =
      !spec.classes.classes.empty() || data.info.ordered || parse_number(labels.front());
  if (!shares || !ranked) {
    truth.refuse_columns(
        labels,
        shares ? "name the classes in the header, or list them in its order: `classes = [...]`"
               : fmt::format("after `id`, name each class that {} has items of", data.plan.file()));
  }
  notices.push_back(
      note(fmt::format("the columns of {} are taken for {}", truth.file, listed(labels))));
  return *shares;
}

}  // namespace

SampleFiles::SampleFiles(const Job& job, const Dataset& data, Notices& notices)
    : job_(job), data_(data) {
  for (const Stage stage : kStages) truths_[stage] = survey(stage, notices);
  if (!job.samples.in_files()) return;
  reader_ = std::make_shared<SampleReader>(data, job.data);
  reader_task_ = source_task(Key().with("sample reader", version(), to_bytes(*reader_)),
                             Artifact::sharing(reader_));
  for (const Stage stage : kStages) {
    for (const std::string& path : paths_[stage]) {
      const std::optional<Key> stamp = stamp_of(path);
      files_.push_back(
          {.path = path, .task = stamp ? summary_task(reader_task_, path, *stamp) : nullptr});
    }
  }
  summarise_here(files_.front());
  for (const Stage stage : kStages)
    given_[stage].sizes.assign(paths_[stage].size(), files_[0].summary.as<FileSummary>().items);
}

Prevalences SampleFiles::survey(Stage stage, Notices& notices) {
  const StageSpec& spec = job_.samples.stages[stage];
  const auto place = [&](const char* suffix) {
    return job_.places.of("samples." + name_of(stage) + suffix);
  };
  GivenSamples& given = given_[stage];
  Prevalences truth;
  if (!spec.prevalences.empty()) {
    truth = read_prevalences(locate(
        spec.prevalences, job_.data.folder, place("_prevalences"),
        stage == Stage::kTest ? "; or do without, by `--set samples.test_prevalences=''`" : ""));
    given.shares = shares_by_class(truth, data_, job_.data, notices);
    for (auto row : given.shares.rowwise()) {
      if (std::abs(row.sum() - 1) > 1e-9) row /= row.sum();
    }
  }
  if (spec.count > 0 && spec.count < truth.samples())
    given.shares.conservativeResize(spec.count, Eigen::NoChange);
  if (spec.count > 0 && truth.samples() > 0 && spec.count != truth.samples()) {
    notices.push_back(warning(fmt::format("{} lists {}, and `{} = {}`; only {} are used",
                                          truth.file, counted(truth.samples(), "sample"),
                                          name_of(stage), spec.count, given.shares.rows())));
  }
  if (!spec.folder.empty()) {
    paths_[stage] = sample_paths(locate(spec.folder, job_.data.folder, place("_folder")), truth,
                                 spec.count, place(""));
    given.hashes.resize(paths_[stage].size());

    if (truth.first_id > 0) {
      notices.push_back(note(
          fmt::format("the ids of {} start at 1; its first row is taken for file 0", truth.file)));
    }
  }
  if (std::max<Index>(given.shares.rows(), count_of(given.hashes)) > kMostSamples) {
    throw InputError(
        fmt::format("there are more than {}", counted(kMostSamples, name_of(stage) + " sample")),
        place(spec.folder.empty() ? "_prevalences" : "_folder"), "give fewer");
  }
  return truth;
}

/// Unless it has its summary; and then checks its size.
void SampleFiles::summarise_here(SampleFile& file) const {
  if (file.summary.empty()) {
    Notices warnings;
    Rows rows = reader_->read(file.path, warnings);
    file.summary = Artifact::of(FileSummary::of(rows, warnings));
    if (!file.task) file.rows = std::move(rows);
  }
  const int items = file.summary.as<FileSummary>().items;
  if (job_.samples.size > 0 && items != job_.samples.size) {
    throw InputError(
        fmt::format("{} has {}, not {}", file.path, counted(items, "item"), job_.samples.size),
        job_.places.of("samples.size"),
        advice_on_sizes() + "; or remove `size`, as the files tell it");
  }
  if (items > kMostSampleSize) {
    throw InputError(fmt::format("the sample has more than {}", counted(kMostSampleSize, "item")),
                     {.file = file.path}, "divide it");
  }
}

/// The first failure ends this. Rank 0 then reads the rest, and so finds out whether a file is bad
/// or merely out of a rank's sight.
bool SampleFiles::summarise_on(Runner& ranks, const CarryOn& carry_on) {
  MemoryStore store;
  TaskGraph graph(store);
  int done = count();
  bool has_failed = false;
  for (SampleFile& file : files_) {
    if (!file.task || !file.summary.empty()) continue;
    --done;
    graph.request({&file.task, 1}, [&](const std::optional<std::string>& failure) {
      has_failed = has_failed || failure;
      if (!failure) file.summary = store.payload(file.task->key);
      ++done;
    });
  }
  for (Scheduler scheduler(graph, ranks); carry_on(done); scheduler.collect()) {
    if (!has_failed) scheduler.dispatch();
    if (!scheduler.has_running_tasks()) return true;
  }
  return false;
}

std::string SampleFiles::advice_on_sizes() const {
  return fmt::format("check that no file is cut short{}",
                     data_.text_column >= 0 ? R"(, and write an empty text as `""`)" : "");
}

void SampleFiles::refuse_cut_files(Stage stage, int usual_size) const {
  const Prevalences& truth = truths_[stage];
  const std::vector<int>& sizes = given_[stage].sizes;
  for (int sample = 0; sample < std::min(truth.samples(), count_of(sizes)); ++sample) {
    if (!truth.impossible_share(sample, sizes[sample]) ||
        truth.impossible_share(sample, usual_size))
      continue;
    throw InputError(
        fmt::format("the sample has {}, but its true shares are those of {}, as most samples have",
                    counted(sizes[sample], "item"), usual_size),
        {.file = paths_[stage][sample]}, advice_on_sizes());
  }
}

void SampleFiles::note_sizes(Notices& notices) const {
  std::map<int, Names> by_size;
  for (const Stage stage : kStages) {
    truths_[stage].check_sizes(given_[stage].sizes, notices);
    for (int sample = 0; const int size : given_[stage].sizes)
      by_size[size].push_back(paths_[stage][sample++]);
  }
  if (by_size.size() == 1) return;
  const auto usual =
      std::ranges::max_element(by_size, {}, [](const auto& own) { return own.second.size(); });
  if (2 * count_of(usual->second) <= count()) {
    notices.push_back(
        note(fmt::format("the sample files have from {} to {}", by_size.begin()->first,
                         counted(by_size.rbegin()->first, "item"))));
    return;
  }
  for (const Stage stage : kStages) refuse_cut_files(stage, usual->first);
  const auto& [size, paths] = usual == by_size.begin() ? *by_size.rbegin() : *by_size.begin();
  notices.push_back(
      warning(fmt::format("most sample files have {}, but {} has {}; {}",
                          counted(usual->first, "item"), paths.front(), size, advice_on_sizes())));
}

void SampleFiles::record_summaries(Notices& notices) {
  std::int64_t missing = 0;
  for (auto file = files_.begin(); const Stage stage : kStages) {
    for (std::size_t sample = 0; sample < paths_[stage].size(); ++sample) {
      const auto& summary = (file++)->summary.as<FileSummary>();
      given_[stage].hashes[sample] = summary.hash;
      given_[stage].sizes[sample] = summary.items;
      missing += summary.missing;
      for (const std::string& text : summary.warnings) notices.push_back(warning(text));
    }
  }
  note_sizes(notices);
  if (missing > 0) notices.push_back(note("in the sample files, " + filled_in(missing)));
}

bool SampleFiles::check(const ResultStore& saved, Runner* ranks, int threads,
                        const CarryOn& carry_on, Notices& notices) {
  const Stopwatch watch;
  int unread = 0;
  double megabytes = 0;
  for (SampleFile& file : files_) {
    if (file.task && saved.state(file.task->key) == ResultStore::State::kDone) {
      file.summary = saved.payload(file.task->key);
      continue;
    }
    ++unread;
    std::error_code sizeless;  // As a pipe is.
    if (const auto size = std::filesystem::file_size(file.path, sizeless); !sizeless)
      megabytes += static_cast<double>(size) / 1e6;
  }
  if (ranks != nullptr && !summarise_on(*ranks, carry_on)) return false;
  const bool by_ranks = ranks != nullptr && count_of(summaries()) == count();
  if (!for_each_number(
          count(), threads, [&](int number) { summarise_here(files_[number]); }, carry_on))
    return false;
  record_summaries(notices);
  if (unread == 0) return true;
  notices.push_back(
      note(fmt::format("read {} of {:.1f} MB in all, at {:.0f} MB/s on {}",
                       counted(unread, "sample file"), megabytes, megabytes / watch.seconds(),
                       by_ranks ? counted(count_of(ranks->threads_per_rank()), "rank")
                                : counted(threads, "thread"))));
  return true;
}

std::vector<Entry> SampleFiles::summaries() const {
  std::vector<Entry> entries;
  for (const SampleFile& file : files_) {
    if (file.task && !file.summary.empty())
      entries.push_back({.key = file.task->key, .payload = file.summary});
  }
  return entries;
}

FileBlock SampleFiles::block(Stage stage, const SampleBlock& part, bool in_full) const {
  const int first = part.first + (stage == Stage::kTest ? count_of(paths_.validation) : 0);
  FileBlock block;
  for (int i = 0; i < part.count; ++i) {
    const SampleFile& file = files_[first + i];
    block.paths.push_back(file.path);
    block.hashes.push_back(file.summary.as<FileSummary>().hash);
    if (file.rows) block.sent[i] = *file.rows;
    if (file.rows || !in_full) continue;
    Notices told_before;
    block.sent[i] = reader_->read(file.path, told_before);
    if (block.sent[i].hash(Key()) != block.hashes[i]) {
      throw InputError("the sample file has changed during the run", {.file = file.path},
                       "run the same command again; finished work is saved");
    }
  }
  return block;
}

}  // namespace ordq
