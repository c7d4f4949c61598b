#pragma once

// Reading sample files on any rank.

#include <deque>

#include "classify/features.hpp"
#include "data/unlabelled.hpp"
#include "engine/task.hpp"

namespace ordq {

/// All that a study's plan needs to know of a sample file.
struct FileSummary {
  Key hash{};  ///< Of its values.
  int items = 0;
  std::int64_t missing = 0;
  Names warnings{};

  static FileSummary of(const Rows& rows, const Notices& warnings);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & hash & items & missing & warnings;
  }
};

/// The columns of a data set without its rows, by which any rank can parse a sample file.
class SampleReader {
 public:
  SampleReader() = default;
  SampleReader(const Dataset& data, const DataSpec& spec);

  /// Throws InputError with file and line.
  [[nodiscard]] Rows read(const std::string& path, Notices& warnings) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    // With these bindings, a field that is added to either type cannot be forgotten here.
    auto& [header, uses, label, ignores_others, alternatives] = columns_.plan;
    auto& [names, place, numbered, categorical, textual, dates, auxiliary, within_lists, sparse,
           first_index] = header;
    archive & data_table_ & columns_ & uses & label & ignores_others & alternatives & names &
        place.file & numbered & categorical & textual & dates & auxiliary & within_lists & sparse &
        first_index;
    for (Feature& feature : columns_.features) archive & feature.low & feature.high;
  }

 private:
  std::string data_table_;  ///< As TOML.
  Dataset columns_;
  Lazy<UnlabelledReader> reader_;
};

/// A hash of a file's path, size and times of change, which any edit alters. A pipe has none.
std::optional<Key> stamp_of(const std::string& path);

/// Gives the file's `FileSummary`. It fails on a rank that sees no file with this stamp.
/// `reader` gives the `SampleReader`.
TaskPtr summary_task(const TaskPtr& reader, const std::string& path, const Key& stamp);
const Operation& summary_operation();

/// The files of a block of samples.
struct FileBlock {
  Names paths{};
  std::vector<Key> hashes{};
  std::map<int, Rows> sent{};  ///< By position, those that the rank cannot read itself.

  /// Throws SourceUnreachable if this rank sees no such file, or one with other values.
  [[nodiscard]] Rows rows(int file, const SampleReader& reader) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & paths & hashes & sent;
  }
};

/// A `FileBlock`, the `SampleReader`, the `Encoder`, and the `Embeddings` of the block's texts.
inline constexpr int kFileInputs = 4;
/// From those inputs. A rank parses and encodes the files once for as long as it holds the block.
const std::deque<Features>& features_of_files(Inputs inputs);

}  // namespace ordq
