#pragma once

// Pretrained text models, which python/ordq_worker/encoders.py runs.

#include "core/status.hpp"
#include "data/dataset.hpp"

namespace ordq {

struct PretrainedEncoder {
  std::string name{};      ///< On the Hugging Face hub, or the absolute path of a folder.
  std::string revision{};  ///< A commit, or the digest of the folder's files.
  /// `declared` follows the model's own pooling, prompt and length. `mean` is the rule of earlier
  /// model files: the mean over at most 512 tokens, without a prompt.
  std::string rule = "declared";

  /// From `NAME` or `NAME@REVISION`. A folder is looked up beside the job file first.
  static PretrainedEncoder named(const std::string& text, const std::string& job_folder = "");
  /// From the text of a pinned encoder, without a look at any folder.
  static PretrainedEncoder pinned(const std::string& text);
  [[nodiscard]] std::string text() const { return name + '@' + revision; }
};

/// Loads the encoder that `spec` names, if any, after a download if need be. It writes the exact
/// revision into `spec`, and adds the embedding's width to `info`. Throws InputError.
void pin_encoder(DataSpec& spec, DatasetInfo& info, const Places& places);

/// The vectors of some texts, in the precision that the model gives.
struct Embeddings {
  int width = 0;
  std::vector<float> values{};

  static Embeddings of(const Matrix& vectors) {
    return {.width = static_cast<int>(vectors.cols()),
            .values = {vectors.data(), vectors.data() + vectors.size()}};
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & width & values;
  }
};

/// The distinct ones of some texts, in blocks of similar length. The blocks depend on nothing else,
/// so neither do the rounding errors of a text's vector.
class TextBlocks {
 public:
  explicit TextBlocks(const Documents& texts);

  [[nodiscard]] const std::vector<Documents>& blocks() const { return blocks_; }
  /// A row for each of the texts, from the embeddings of each block.
  [[nodiscard]] Matrix rows_from(const std::function<const Embeddings&(int block)>& of) const;

 private:
  std::vector<Documents> blocks_;
  Items positions_;  ///< Of each text, among the distinct ones.
};

/// A process has one worker for this, so it holds the model once. The threads that wait for that
/// worker lend it their CPUs; each call stands for `threads` of them. Throws InputError.
Embeddings embed_block(const PretrainedEncoder& encoder, const Documents& texts, int threads = 1);

/// A row for each text.
Matrix embed(const PretrainedEncoder& encoder, const Documents& texts, int threads = 1,
             const Monitor& monitor = {});

}  // namespace ordq
