#pragma once

#include "unfold/event_reader.hpp"
#include "unfold/raw_histogram.hpp"
#include "worker/python_worker.hpp"

namespace ordq {

/// The inputs that a caller has in memory, by the names that options give in place of paths.
struct HeldInputs {
  std::map<std::string, RawHistogram> histograms{};
  std::map<std::string, TableOpener> tables{};
};

/// Finds what an option names: an input in memory, `FILE.root:NAME`, or another file. It keeps
/// references to its arguments, and throws InputError.
class InputFiles {
 public:
  InputFiles(const HeldInputs& held, const DataSpec& reading) : held_(held), reading_(reading) {}

  [[nodiscard]] bool has(const std::string& given) const;
  /// `-` is standard input.
  std::string path(const std::string& given);
  /// The files that were asked for so far.
  [[nodiscard]] const Names& paths() const { return paths_; }

  EventFile events(const std::string& given);
  /// A file of text takes the order of the layouts' names, or else gives them its own.
  RawHistogram response(const std::string& given, BinLayout& cells, BinLayout& bins,
                        Notices& notices);
  /// A file of text has a row for each sample, or one column.
  std::vector<RawHistogram> samples(const std::string& given, const BinLayout& cells);
  /// The value of the option `key`, which may also be numbers with commas between them.
  RawHistogram list(const std::string& key, const std::string& given, const BinLayout& layout);
  /// The same, or a table that has a row for each bin, with its edges.
  RawHistogram theory(const std::string& given, const BinLayout& bins);

 private:
  /// Nothing for a file of text.
  std::optional<RawHistogram> histogram(const std::string& given);

  const HeldInputs& held_;
  const DataSpec& reading_;
  std::optional<PythonWorker> worker_;
  Names paths_;
};

}  // namespace ordq
