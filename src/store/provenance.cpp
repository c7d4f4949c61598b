#include "store/provenance.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/version.hpp"
#include "hdf5/hdf5.hpp"
#include "store/result_file.hpp"
#include "table/text_file.hpp"
#include "workflow/job/literals.hpp"

namespace ordq {
namespace {

using Facts = Provenance::Facts;

constexpr std::array kFactTables{
    std::pair("data", &Provenance::data), std::pair("files", &Provenance::files),
    std::pair("software", &Provenance::software), std::pair("estimates", &Provenance::estimates)};

Facts facts_in(const Record& record, const std::string& names, const std::string& values) {
  Facts facts;
  for (int i = 0; record.has(names) && i < count_of(record.texts(names)); ++i)
    facts[record.texts(names)[i]] = record.texts(values).at(i);
  return facts;
}

/// Without its data and its estimates.
Provenance provenance_of_code(const Record& origin, const std::string& ordq_version) {
  Provenance found{.job = origin.has("study/job") ? origin.text("study/job") : "",
                   .files = facts_in(origin, "source/path", "source/text"),
                   .software = facts_in(origin, "packages/name", "packages/version")};
  for (auto& [path, text] : found.files) text = Key().with(text).hex();
  found.software["ordq"] = ordq_version;
  return found;
}

Facts hashes_of_estimates(std::span<const Result> results) {
  std::map<std::string, Key> keys;
  for (const Result& result : results) {
    for (const Contest& contest : result.contests()) {
      Key& key = keys[result.methods()[contest.method]];
      for (const int sample : result.winner(contest) < 0 ? Items() : result.samples(contest))
        key = key.with(result.estimate(contest, sample));
    }
  }
  Facts hashes;
  for (const auto& [row, key] : keys) hashes[row] = key.hex();
  return hashes;
}

std::optional<Provenance> recorded_beside(const std::string& job_path) {
  const std::string path = provenance_path(job_path);
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return std::nullopt;
  const JobNode tree = parse_job_tree(TextFile(path).text(), path, {});
  Provenance recorded;
  if (const JobNode* job = find_named(tree.children, "job")) recorded.job = to_text(job->value);
  for (const auto& [name, facts] : kFactTables) {
    const JobNode* table = find_named(tree.children, name);
    if (table == nullptr) continue;
    for (const JobNode& fact : table->children) (recorded.*facts)[fact.name] = to_text(fact.value);
  }
  return recorded;
}

/// The names that both have, with different values.
Names changed(const Facts& before, const Facts& now) {
  Names names;
  for (const auto& [name, value] : before) {
    if (now.contains(name) && now.at(name) != value) names.push_back(name);
  }
  return names;
}

/// A plug-in's revision is left to the comparison of files and versions.
void add_changed_keys(const JobNode& before, const JobNode& now, const std::string& prefix,
                      Names& found) {
  for (const JobNode& key : now.children) {
    const JobNode* earlier = find_named(before.children, key.name);
    const std::string path = ticked(prefix + key.name);
    if (earlier == nullptr) {
      found.push_back(path + " is new");
    } else if (key.kind == JobNode::Kind::kTable && earlier->kind == key.kind) {
      add_changed_keys(*earlier, key, prefix + key.name + '.', found);
    } else if (key.name != "revision" && toml_literal(key) != toml_literal(*earlier)) {
      found.push_back(
          fmt::format("{} was {} and is {}", path, toml_literal(*earlier), toml_literal(key)));
    }
  }
  for (const JobNode& key : before.children) {
    if (find_named(now.children, key.name) == nullptr)
      found.push_back(ticked(prefix + key.name) + " is gone");
  }
}

Names differences(const Provenance& before, const Provenance& now) {
  Names found;
  for (const std::string& name : changed(before.data, now.data))
    found.push_back(fmt::format("the data of {} have changed", ticked(name)));
  for (const std::string& path : changed(before.files, now.files))
    found.push_back(fmt::format("the code of {} has changed", ticked(path)));
  for (const std::string& name : changed(before.software, now.software))
    found.push_back(
        fmt::format("{} was {} and is {}", name, before.software.at(name), now.software.at(name)));
  if (!before.job.empty())
    add_changed_keys(parse_job_tree(before.job, "the recorded job", {}),
                     parse_job_tree(now.job, "", {}), "", found);
  return found;
}

std::string account_of(std::string text, const Names& differences) {
  constexpr int kMostLines = 20;
  for (int i = 0; i < std::min(kMostLines, count_of(differences)); ++i)
    text += "\n  " + one_line(differences[i]);
  if (count_of(differences) <= kMostLines) return text;
  return text + fmt::format("\n  and {} more", count_of(differences) - kMostLines);
}

/// Empty if there is no result to read. A run refuses one whose data have changed.
Names differences_from_output(const std::string& output, const Provenance& now) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(output, ignored)) return {};
  try {
    Record file =
        hdf5::read(output, {"study/job", "source", "packages", "software", "results/0/software"});
    file.merge(file.take("results/0"));
    return differences(
        provenance_of_code(file, facts_in(file, "software/name", "software/version")["ordq"]), now);
  } catch (const std::exception&) {
    return {};  // The output is checked elsewhere.
  }
}

}  // namespace

Provenance Provenance::of(const Record& origin, std::span<const Result> results) {
  Provenance found = provenance_of_code(
      origin, facts_in(results.front().record(), "software/name", "software/version")["ordq"]);
  for (const Result& result : results)
    found.data[result.name()] = result.record().text("study/data_hash");
  found.estimates = hashes_of_estimates(results);
  return found;
}

std::string Provenance::to_toml() const {
  std::string text = "# What the exported result rests on. `ordq run` says what differs from it.\n";
  text += fmt::format("job = {}\n", toml_value(job));
  for (const auto& [table, facts] : kFactTables) {
    text += fmt::format("\n[{}]\n", table);
    for (const auto& [name, value] : this->*facts)
      text += fmt::format("{} = {}\n", toml_key(name), toml_value(value));
  }
  return text;
}

std::string provenance_path(const std::string& job_path) {
  return std::filesystem::path(job_path).replace_extension(".provenance.toml");
}

Record origin_of(const JobFile& job, const Studies& studies) {
  Record origin = job.code;
  origin.set("study/job", job.has_several() ? job.text : to_toml(studies.first_job()));
  return origin;
}

Record origin_in(const Record& file) {
  Record origin;
  if (file.has("study/job")) origin.set("study/job", file.text("study/job"));
  for (const char* group : {"source", "packages"}) origin.set(group, file.branch(group));
  return origin;
}

Notices differences_of_run(const JobFile& job, const std::string& job_path, const Studies& studies,
                           const std::string& output) {
  Provenance now = provenance_of_code(origin_of(job, studies), std::string(version()));
  for (const auto& study : studies.all) now.data[study->job.name] = study->info.hash.hex();
  Notices notices = job.warnings;
  if (const std::optional<Provenance> recorded = recorded_beside(job_path)) {
    // Modules that are imported late are not in the revision yet, so the files have the last word.
    if (changed(recorded->files, now.files).empty() &&
        changed(recorded->software, now.software).empty() &&
        now.files.size() < recorded->files.size())
      notices.clear();
    if (const Names found = differences(*recorded, now); !found.empty())
      notices.push_back(warning(
          account_of("this run differs from the result that its job was exported from:", found)));
  }
  if (const Names found = differences_from_output(output, now); !found.empty())
    notices.push_back(note(account_of("this run differs from the output's last result:", found)));
  return notices;
}

Notices differences_of_estimates(const std::string& job_path, const std::string& output) {
  const std::optional<Provenance> recorded = recorded_beside(job_path);
  if (!recorded) return {};
  const Facts now = hashes_of_estimates(read_result_file(output).results);
  if (now == recorded->estimates)
    return {note("all estimates are those of the exported result, to the bit")};
  const Names rows = changed(recorded->estimates, now);
  if (rows.empty()) return {note("the rows that the exported result has too have its estimates")};
  return {warning(
      fmt::format("the estimates of {} differ from those of the exported result", listed(rows)))};
}

}  // namespace ordq
