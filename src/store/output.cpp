#include "store/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>

#include "core/version.hpp"
#include "store/checked_file.hpp"
#include "store/result_file.hpp"
#include "workflow/fit_tasks.hpp"

namespace ordq {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOtherOutput =
    "choose another output with `-o`, or replace this one with `--overwrite`";

struct Identity {
  std::string name;
  std::string seed;
  Names datasets;
  Names hashes;  ///< Of each of those.
  Names rows{};  ///< Of its table. A journal tells none.
};

Identity identity_of(const Studies& studies) {
  return {
      .name = studies.name,
      .seed = std::to_string(studies.first_job().seed),
      .datasets = column_of<Names>(studies.all, [](const auto& own) { return own->job.name; }),
      .hashes = column_of<Names>(studies.all, [](const auto& own) { return own->info.hash.hex(); }),
      .rows = names_of(studies.all.front()->grid.rows)};
}

Key identity_key(const char* part) { return Key().with("identity", std::string(part)); }
Key studies_key() { return Key().with("studies", version()); }

Key forecast_key() { return Key().with("forecast", version()); }
Key job_folder_key() { return Key().with("job folder"); }
Key conclusion_key() { return release_key().with("conclusion"); }

/// The file starts with its seal. A program that edits it changes its size or its superblock.
Key key_of_result(const std::string& path) {
  const File file(path, O_RDONLY);
  return Key().with(file.size(), file.read(0, 1024));
}

std::string difference(std::string_view part, const std::string& old, const std::string& wanted) {
  return fmt::format("its {} is {}, not {}", part, ticked(old), ticked(wanted));
}

/// Why none of the old work could serve, if so.
std::optional<std::string> why_unrelated(const Identity& old, const Identity& wanted) {
  if (old.seed != wanted.seed) return difference("seed", old.seed, wanted.seed);
  if (std::ranges::find_first_of(old.hashes, wanted.hashes) != old.hashes.end())
    return std::nullopt;
  return difference("data hash", old.hashes.front(), wanted.hashes.front());
}

void require_same(const Identity& old, const Identity& wanted, const std::string& path) {
  std::optional<std::string> cause = why_unrelated(old, wanted);
  for (const std::string& row : old.rows) {
    if (!cause && old.name != wanted.name && !position_in(wanted.rows, row))
      cause =
          difference("name", old.name, wanted.name) + ", and the job lacks its row " + ticked(row);
  }
  for (int i = 0; !cause && i < count_of(old.datasets); ++i) {
    const std::optional<int> same = position_in(wanted.datasets, old.datasets[i]);
    if (same && wanted.hashes[*same] != old.hashes[i])
      cause = fmt::format("its data set {} has changed", ticked(old.datasets[i]));
  }
  if (cause)
    throw InputError("the output holds a different study: " + *cause, {.file = path}, kOtherOutput);
}

Identity identity_in_result(const std::string& path) {
  try {
    const Record file =
        CheckedFile(path).read({"study/name", "study/seed", "study/data_hash", "datasets",
                                "methods/name", "results/0/methods/name"});
    const bool several = file.has("datasets/name");
    return {.name = file.text("study/name"),
            .seed = std::to_string(file.integer("study/seed")),
            .datasets = file.texts(several ? "datasets/name" : "study/name"),
            .hashes = file.texts(several ? "datasets/data_hash" : "study/data_hash"),
            .rows = file.texts(several ? "results/0/methods/name" : "methods/name")};
  } catch (const std::exception&) {
    throw InputError("the output exists, and is not a result that this ordq can read",
                     {.file = path}, kOtherOutput);
  }
}

/// An empty file, as mktemp leaves it, holds nothing to lose.
void require_same_result(const std::string& path, const Identity& wanted) {
  if (std::error_code ignored; fs::exists(path, ignored) && !fs::is_empty(path))
    require_same(identity_in_result(path), wanted, path);
}

std::optional<Bytes> entry_in(const Journal& journal, const Key& key) {
  if (journal.state(key) != ResultStore::State::kDone) return std::nullopt;
  return *journal.payload(key).bytes();
}

/// A part that a new journal lacks is taken from `wanted`.
Identity identity_in_journal(const Journal& journal, Identity wanted) {
  wanted.name = entry_in(journal, identity_key("name")).value_or(wanted.name);
  wanted.seed = entry_in(journal, identity_key("seed")).value_or(wanted.seed);
  if (const std::optional<Bytes> all = entry_in(journal, identity_key("data sets")))
    from_bytes(*all, wanted.datasets, wanted.hashes);
  return wanted;
}

void append_if_changed(Journal& journal, const Key& key, Bytes payload) {
  if (entry_in(journal, key) != payload)
    journal.append({{.key = key, .payload = Artifact::of_bytes(std::move(payload))}});
}

[[noreturn]] void refuse_output(const std::string& path, const std::string& cause) {
  throw InputError("cannot write the output: " + cause, {.file = path},
                   "give `-o` a file in a folder that exists and that you may write to");
}

std::string resolve(const std::string& path) {
  std::error_code failed;
  if (!fs::is_symlink(path, failed)) return path;
  const fs::path target = fs::canonical(path, failed);
  return failed ? path : target.string();
}

}  // namespace

OutputPaths::OutputPaths(const std::string& given)
    : result(resolve(given)), journal(result + ".journal"), lock(result + ".lock") {}

Output::Output(const std::string& path) : paths_(path) {
  if (!fs::path(path).has_filename()) refuse_output(path, "it names no file");
  for (const std::string& file : {paths_.result, paths_.journal}) {
    std::error_code error;
    const fs::file_status status = fs::status(file, error);
    if (status.type() == fs::file_type::not_found) continue;
    if (!fs::is_regular_file(status))
      refuse_output(file, error ? error.message() : "it is not a regular file");
    if (access(file.c_str(), W_OK) != 0) refuse_output(file, system_error_text());
  }
  try {
    lock_.emplace(paths_.lock);
  } catch (const std::system_error& error) {
    refuse_output(path, error.code().message());
  }
}

Journal& Output::open_journal(const Studies& studies, bool overwrite, Notices& notices) {
  const Identity identity = identity_of(studies);
  if (!overwrite) require_same_result(paths_.result, identity);
  bool replaces = false;
  try {
    const Identity old =
        identity_in_journal(journal_.emplace(paths_.journal, Journal::Mode::kAppend), identity);
    if (!overwrite) require_same(old, identity, paths_.journal);
    replaces = why_unrelated(old, identity).has_value();
  } catch (const InputError&) {
    if (!overwrite) throw;
    replaces = true;
  }
  if (replaces) journal_.emplace(paths_.journal, Journal::Mode::kReplace);
  if (entry_in(*journal_, identity_key("seed")) && !entry_in(*journal_, studies_key()))
    notices.push_back(note("another release of ordq wrote the journal, so its work is redone"));
  if (journal_->dropped_bytes() > 0) {
    notices.push_back(
        note(fmt::format("dropped {} from the journal's torn or damaged end; that work is redone",
                         counted(journal_->dropped_bytes(), "byte"))));
  }
  Bytes packed = pack_studies(studies);
  if (entry_in(*journal_, studies_key()) != packed)
    append_if_changed(*journal_, forecast_key(), "");
  append_if_changed(*journal_, studies_key(), std::move(packed));
  append_if_changed(*journal_, identity_key("name"), identity.name);
  append_if_changed(*journal_, identity_key("seed"), identity.seed);
  append_if_changed(*journal_, identity_key("data sets"),
                    to_bytes(identity.datasets, identity.hashes));
  return *journal_;
}

void Output::note_job_folder(const std::string& folder) {
  if (journal_)
    append_if_changed(*journal_, job_folder_key(),
                      fs::weakly_canonical(fs::current_path() / folder));
}

void Output::note_forecast(double seconds_left, int threads) {
  if (journal_)
    append_if_changed(*journal_, forecast_key(),
                      to_bytes(seconds_left, threads, std::int64_t{std::time(nullptr)}));
}

bool Output::has_lost_journal() const {
  std::error_code ignored;
  return journal_ && fs::status(paths_.journal, ignored).type() == fs::file_type::not_found;
}

void Output::require_lock() const {
  if (lock_->lost()) throw std::runtime_error("another run has taken over " + paths_.result);
}

std::vector<Result> Output::write_results(const Studies& studies, std::vector<Record> records,
                                          Record origin) const {
  require_lock();
  if (studies.has_several())
    return write_several_results(paths_.result, studies.name, std::move(records),
                                 std::move(origin));
  records.front().merge(std::move(origin));
  std::vector<Result> results;
  results.push_back(write_result(paths_.result, std::move(records.front())));
  return results;
}

void Output::conclude(Conclusion& conclusion) {
  conclusion.result = key_of_result(paths_.result);
  if (journal_) journal_->append_last(conclusion_key(), to_bytes(conclusion));
}

std::optional<Conclusion> conclusion_at(const OutputPaths& paths) {
  if (std::error_code ignored; !fs::is_regular_file(paths.result, ignored)) return std::nullopt;
  const std::optional<Bytes> packed = Journal::last_payload(paths.journal, conclusion_key());
  if (!packed) return std::nullopt;
  Conclusion found;
  from_bytes(*packed, found);
  return found.result == key_of_result(paths.result) ? std::optional(found) : std::nullopt;
}

void require_same_study(const OutputPaths& paths, const Studies& studies) {
  const Identity identity = identity_of(studies);
  require_same_result(paths.result, identity);
  if (std::error_code ignored; !fs::exists(paths.journal, ignored)) return;
  require_same(identity_in_journal(Journal(paths.journal, Journal::Mode::kRead), identity),
               identity, paths.journal);
}

std::unique_ptr<ResultStore> saved_work(const OutputPaths& paths) {
  if (std::error_code ignored; paths.result.empty() || !fs::exists(paths.journal, ignored))
    return std::make_unique<MemoryStore>();
  return std::make_unique<Journal>(paths.journal, Journal::Mode::kRead);
}

std::optional<Forecast> forecast_in(const Journal& journal) {
  const Bytes packed = entry_in(journal, forecast_key()).value_or("");
  if (packed.empty()) return std::nullopt;
  Forecast forecast;
  from_bytes(packed, forecast.seconds_left, forecast.threads, forecast.made_at);
  return forecast;
}

std::optional<std::string> job_folder_in(const Journal& journal) {
  return entry_in(journal, job_folder_key());
}

std::optional<Studies> studies_in(const Journal& journal) {
  const std::optional<Bytes> packed = entry_in(journal, studies_key());
  return packed ? std::optional(unpack_studies(*packed, "the journal's job")) : std::nullopt;
}

}  // namespace ordq
