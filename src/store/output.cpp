#include "store/output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "core/version.hpp"
#include "hdf5/hdf5.hpp"
#include "store/checked_file.hpp"

namespace ordq {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOtherOutput =
    "choose another output with `-o`, or replace this one with `--overwrite`";

/// What makes a study the same one, as pairs of a part's name and its value.
using Identity = std::array<std::pair<std::string, std::string>, 3>;

Identity identity_of(const std::string& name, std::int64_t seed, const std::string& data_hash) {
  return {{{"name", name}, {"seed", std::to_string(seed)}, {"data hash", data_hash}}};
}

Identity identity_of(const Study& study) {
  return identity_of(study.job.name, study.job.seed, study.outline.hash.hex());
}

Key identity_key(const std::string& part) { return Key().with("identity", part); }
Key study_key() { return Key().with("study", version()); }

void require_same(const Identity& old, const Identity& wanted, const std::string& path) {
  for (std::size_t i = 0; i < old.size(); ++i) {
    if (old[i] == wanted[i]) continue;
    throw InputError(fmt::format("the output holds a different study: its {} is {}, not {}",
                                 old[i].first, ticked(old[i].second), ticked(wanted[i].second)),
                     {.file = path}, kOtherOutput);
  }
}

Identity identity_in_result(const std::string& path) {
  try {
    schema_of(path);
    const Record study = hdf5::read(path, {"study/name", "study/seed", "study/data_hash"});
    return identity_of(study.text("study/name"), study.integer("study/seed"),
                       study.text("study/data_hash"));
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

/// A part that a new journal lacks is taken from `wanted`.
Identity identity_in_journal(const Journal& journal, Identity wanted) {
  for (auto& [part, value] : wanted) {
    if (journal.state(identity_key(part)) == Ledger::State::kDone)
      value = journal.payload(identity_key(part));
  }
  return wanted;
}

void append_if_changed(Journal& journal, const Key& key, Bytes payload) {
  if (journal.state(key) == Ledger::State::kDone && journal.payload(key) == payload) return;
  journal.append({{.key = key, .payload = std::move(payload)}});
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
    : result(resolve(given)),
      journal(result + ".journal"),
      lock(result + ".lock"),
      spool(result + ".spool") {}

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

Journal& Output::open_journal(const Study& study, bool overwrite, Notices& notices) {
  const Identity identity = identity_of(study);
  if (!overwrite) require_same_result(paths_.result, identity);
  try {
    journal_.emplace(paths_.journal, Journal::Mode::kAppend);
    require_same(identity_in_journal(*journal_, identity), identity, paths_.journal);
  } catch (const InputError&) {
    if (!overwrite) throw;
    journal_.emplace(paths_.journal, Journal::Mode::kReplace);
  }
  if (journal_->dropped_bytes() > 0) {
    notices.push_back(
        fmt::format("note: dropped {} from the journal's torn or damaged end; that work is redone",
                    counted(journal_->dropped_bytes(), "byte")));
  }
  for (const auto& [part, value] : identity)
    append_if_changed(*journal_, identity_key(part), value);
  append_if_changed(*journal_, study_key(), pack_study(study));
  return *journal_;
}

void Output::require_lock() const {
  if (lock_->lost()) throw std::runtime_error("another run has taken over " + paths_.result);
}

Result Output::write_result(Record record) const {
  require_lock();
  write_checked(paths_.result, kResultFormat, record);
  return {paths_.result, std::move(record)};
}

void require_same_study(const OutputPaths& paths, const Study& study) {
  const Identity identity = identity_of(study);
  require_same_result(paths.result, identity);
  if (std::error_code ignored; !fs::exists(paths.journal, ignored)) return;
  require_same(identity_in_journal(Journal(paths.journal, Journal::Mode::kRead), identity),
               identity, paths.journal);
}

std::optional<Study> study_in(const Journal& journal) {
  if (journal.state(study_key()) != Ledger::State::kDone) return std::nullopt;
  return unpack_study(journal.payload(study_key()), "the journal's job");
}

}  // namespace ordq
