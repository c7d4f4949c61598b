#include "workflow/sample_files.hpp"

#include <fmt/format.h>

#include <atomic>
#include <filesystem>

#include "core/archive.hpp"
#include "core/parallel.hpp"
#include "core/status.hpp"
#include "data/paths.hpp"
#include "data/prevalences.hpp"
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

Spool::Spool(const std::string& path) : file_(File::Nameless{path}) {}

void Spool::put(Stage stage, int sample, const Bytes& bytes) {
  std::unique_lock lock(mutex_);
  const std::int64_t offset = std::exchange(end_, end_ + std::ssize(bytes));
  extents_[stage][sample] = {.offset = offset, .bytes = bytes.size()};
  lock.unlock();
  file_.write(offset, bytes);
}

Bytes Spool::get(Stage stage, int sample) const {
  const std::scoped_lock lock(mutex_);
  const Extent& extent = extents_[stage].at(sample);
  return file_.read(extent.offset, extent.bytes);
}

SampleFiles::SampleFiles(const Job& job, const Dataset& data, Notices& notices)
    : job_(job), data_(data), reader_(data, job.data) {
  for (const Stage stage : kStages) truths_[stage] = survey(stage, notices);
  if (!job.samples.in_files()) return;
  first_ = parse(paths_.validation.front(), notices);
  for (const Stage stage : kStages)
    given_[stage].sizes.assign(paths_[stage].size(), first_.count());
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

Rows SampleFiles::parse(const std::string& path, Notices& notices) const {
  if (path == paths_.validation.front() && first_.count() > 0) return first_;
  Rows rows = reader_.read(path, notices);
  if (job_.samples.size > 0 && rows.count() != job_.samples.size) {
    throw InputError(
        fmt::format("{} has {}, not {}", path, counted(rows.count(), "item"), job_.samples.size),
        job_.places.of("samples.size"),
        advice_on_sizes() + "; or remove `size`, as the files tell it");
  }
  if (rows.count() > kMostSampleSize) {
    throw InputError(fmt::format("the sample has more than {}", counted(kMostSampleSize, "item")),
                     {.file = path}, "divide it");
  }
  return rows;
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

bool SampleFiles::read(Spool* spool, int threads, const std::function<bool(int done)>& carry_on,
                       Notices& notices) {
  if (count() == 0) return true;
  std::optional<Encoder> encoder;
  if (job_.data.encoder.empty()) encoder.emplace(data_, all_items(data_.rows.count()), job_.data);
  std::atomic<std::int64_t> missing = 0;
  std::atomic<std::uintmax_t> bytes = 0;
  std::vector<Notices> warnings(count());
  const Stopwatch watch;
  const auto read_one = [&](int number) {
    const int earlier = count_of(paths_.validation);
    const Stage stage = number < earlier ? Stage::kValidation : Stage::kTest;
    const int sample = number < earlier ? number : number - earlier;
    const Rows rows = parse(paths_[stage][sample], warnings[number]);
    given_[stage].hashes[sample] = rows.hash(Key());
    given_[stage].sizes[sample] = rows.count();
    missing += rows.missing();
    std::error_code sizeless;  // As a pipe is.
    if (const auto size = std::filesystem::file_size(paths_[stage][sample], sizeless); !sizeless)
      bytes += size;
    if (spool == nullptr) return;
    spool->put(stage, sample,
               encoder ? to_bytes(encoder->encode(rows, all_items(rows.count()))) : to_bytes(rows));
  };
  if (!for_each_number(count(), threads, read_one, carry_on)) return false;
  for (const Notices& own : warnings) notices.insert(notices.end(), own.begin(), own.end());
  note_sizes(notices);
  const double megabytes = static_cast<double>(bytes) / 1e6;
  notices.push_back(note(fmt::format("read {} of {:.1f} MB in all, at {:.0f} MB/s on {}",
                                     counted(count(), "sample file"), megabytes,
                                     megabytes / watch.seconds(), counted(threads, "thread"))));
  if (missing > 0) notices.push_back(note("in the sample files, " + filled_in(missing)));
  return true;
}

}  // namespace ordq
