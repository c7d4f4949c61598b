#pragma once

// The tasks in which a pretrained encoder reads the texts of a study. Their results are saved, and
// their keys depend on nothing but the texts and the encoder, so all repeats share them.

#include "features/pretrained.hpp"
#include "workflow/task_context.hpp"

namespace ordq {

/// One for each block; each gives `Embeddings`. `encoder` is pinned.
std::vector<TaskPtr> embedding_tasks(const std::string& encoder,
                                     const std::shared_ptr<const TextBlocks>& texts,
                                     const TaskContext& context);

/// Gives the `Dataset` of `rows`, with the embeddings of these tasks.
TaskPtr embedded_dataset(const TaskPtr& rows, const std::vector<TaskPtr>& embeddings,
                         const TaskContext& context);

/// A block of sample files, each as the bytes of its `Rows`.
struct UnencodedFiles {
  TaskPtr rows;  ///< Gives `EncodedFiles`.
  Key contents;
  int items;
};

/// Gives the `EncodedFiles` of the features that the task `features`, an `Encoder`, makes.
TaskPtr embedded_files(const std::string& encoder, const UnencodedFiles& files,
                       const TaskPtr& features, const TaskContext& context);

std::vector<const Operation*> embedding_operations();

}  // namespace ordq
