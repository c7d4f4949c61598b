#pragma once

#include "infer/grouping.hpp"
#include "workflow/job/job.hpp"

namespace ordq {

/// Samples whose items are rows of the data, by the names of the protocols that list them.
using SampleLists = std::map<std::string, ListedSamples>;

/// What the user's files and Python protocols say of the samples of one stage.
struct GivenSamples {
  Matrix shares{};                    ///< A row for each sample; empty if no file lists them.
  std::vector<int> sizes{};           ///< The items in each sample file.
  std::vector<Key> hashes{};          ///< Of each sample file's values.
  std::vector<SampleLists> listed{};  ///< For each repeat, if the job has such protocols.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & shares & sizes & hashes & listed;
  }
};

/// Samples are evaluated, and their outcomes saved, in fixed blocks of at most this many.
inline constexpr int kBlockSamples = 50;
/// A block of several sample files has at most this many numbers.
inline constexpr Index kMostNumbersOfFiles = 8'000'000;
/// A rank keeps the drawn samples of a set up to this many items.
inline constexpr int kSampleItemsKept = 8'000'000;

struct SampleBlock {
  int series = 0;
  int first_in_series = 0;
  int first = 0;  ///< In the whole set.
  int count = 0;
  Key key{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & series & first_in_series & first & count & key;
  }
};

/// The rows that the samples of a stage come from.
struct SamplePool {
  Strata strata;
  Partition survey_strata{};
  Partition clusters{};
  std::vector<Items> groups{};  ///< Those that are samples, as positions in the pool.
  Names names{};                ///< Of those.
  SampleLists listed{};         ///< With positions in the pool as their items.
  std::map<Origin, ShiftLevels> levels{};
};

/// The samples of one stage of one repeat: one series after the other, as the protocols need them.
class SampleSet {
 public:
  /// No samples, as for a job without a validation pool.
  SampleSet() = default;
  /// Samples that are drawn from a pool. `split` is the key of all that the pools depend on.
  SampleSet(const SampleSpec& spec, Stage stage, const GivenSamples& given, const SamplePool& pool,
            const Key& seed, const Key& split);
  /// Samples that are files. `numbers_per_item` bounds a block, which a thread holds at once.
  SampleSet(Stage stage, const GivenSamples& given, int classes, Index numbers_per_item,
            const Key& split);

  /// These samples, as positions in a pool with these labels.
  SampleSet(std::vector<Items> samples, const Labels& labels, int classes, const Key& key);

  [[nodiscard]] bool in_files() const { return in_files_; }
  [[nodiscard]] const Key& key() const { return key_; }
  /// That of the largest.
  [[nodiscard]] int sample_size() const {
    return series_.empty() ? 0 : std::ranges::max(series_, {}, &SampleSeries::size).size;
  }
  /// Those of a block's samples.
  [[nodiscard]] std::vector<int> sizes(int block) const;
  [[nodiscard]] int block_size() const { return blocks_.empty() ? 0 : blocks_.front().count; }
  [[nodiscard]] int count() const {
    return blocks_.empty() ? 0 : blocks_.back().first + blocks_.back().count;
  }
  [[nodiscard]] const std::vector<SampleBlock>& blocks() const { return blocks_; }
  [[nodiscard]] const std::vector<SampleSeries>& series() const { return series_; }
  /// Positions in the pool, by class.
  [[nodiscard]] const std::vector<Items>& members() const { return members_; }

  [[nodiscard]] bool knows_shares() const {
    return !in_files() || series_.front().listed->shares.rows() > 0;
  }
  /// The true shares of a block's samples, a row each, by the survey weights if there are any. They
  /// are NaN if they are unknown.
  [[nodiscard]] Matrix shares(int block) const;
  /// Those of all blocks.
  [[nodiscard]] Matrix shares() const;
  /// The items of a block's samples, as positions in the pool, or each in its own file.
  [[nodiscard]] std::vector<Items> draw(int block) const;
  /// The keys of a block's samples, in the order that `estimate --by` would give them if it pooled
  /// as the questions say. Their numbers are positions in the block. Throws InputError.
  [[nodiscard]] std::vector<SampleKey> keys(int block, Questions questions) const;
  /// The positions of the gold rows within each of a block's samples. Unless they are listed they
  /// are random, and more gold rows include fewer.
  [[nodiscard]] std::vector<Items> gold_rows(int block) const;
  /// The true labels of the pool's items for one of a block's samples. Concept shift changes them.
  [[nodiscard]] const Labels& labels(int block, int row) const;
  /// The labels and survey weights of the pool's items.
  [[nodiscard]] const Strata& pool() const { return pool_; }
  [[nodiscard]] const Partition& survey_strata() const { return survey_strata_; }
  [[nodiscard]] const Partition& clusters() const { return clusters_; }
  /// The samples that belong to the protocol, in ascending order.
  [[nodiscard]] Items chosen_by(const Protocol& protocol) const;

  /// Those that the protocols give, with a text for each sample.
  [[nodiscard]] AttributeTexts attributes() const;

  /// The same samples with each series as one block, so that one task can pool them.
  [[nodiscard]] SampleSet undivided() const;

  /// Names the outcome of a trial on a block.
  [[nodiscard]] Key outcome_key(const Key& trial, int block) const {
    return blocks_[block].key.with(trial);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & in_files_ & gold_ & pool_ & survey_strata_ & clusters_ & group_names_ & members_ &
        series_ & blocks_ & key_;
  }

 private:
  /// `key_of` gives all that a sample of the series depends on beyond `key` and its number.
  template <class KeyOf>
  void add(SampleSeries series, int block_size, const Key& key, const KeyOf& key_of);

  bool in_files_ = false;
  int gold_ = 0;
  Strata pool_;
  Partition survey_strata_;
  Partition clusters_;
  Names group_names_;
  std::vector<Items> members_;
  std::vector<SampleSeries> series_;
  std::vector<SampleBlock> blocks_;
  Key key_;
};

}  // namespace ordq
