#pragma once

// The tasks that turn the pools of a study into features. Those in which a pretrained encoder reads
// texts are saved, and depend on nothing but the texts and the encoder, so all repeats share them.

#include "features/pretrained.hpp"
#include "workflow/study.hpp"
#include "workflow/task_context.hpp"

namespace ordq {

/// Only they need the rows of the data set.
struct EncodingTasks {
  std::vector<TaskPtr> embeddings;  ///< Those of a pretrained encoder.
  TaskPtr data;                     ///< Gives the `Dataset`, with those.
  TaskPtr encoder;
  TaskPtr training;   ///< This and the others give `Features`.
  TaskPtr resampled;  ///< Null unless the fitting has such rows.
  ByStage<TaskPtr> pools;
};

/// `data` and `texts` are null for a plan that is not run, and `texts` without an encoder.
EncodingTasks encoding_tasks(const Study& study, const Pools& pools, const Fitting& fitting,
                             const std::shared_ptr<const Dataset>& data,
                             const std::shared_ptr<const TextBlocks>& texts,
                             const TaskContext& context);

struct FilesToEmbed {
  TaskPtr block;   ///< Gives the `FileBlock`.
  TaskPtr reader;  ///< Gives the `SampleReader`.
  Key contents;
  int items;
};

/// Gives the `Embeddings` of their texts, which are empty without an `encoder`.
TaskPtr file_embeddings(const std::string& encoder, const FilesToEmbed& files,
                        const TaskContext& context);

std::vector<const Operation*> encoding_operations();

}  // namespace ordq
