#pragma once

#include "engine/task.hpp"

namespace ordq {

/// What a task's time counts for, as the tags of the log.
struct Attribution {
  std::string dataset{};
  std::string data_hash{};
  int repeat = 0;
  std::string kind{};  ///< "fit", "validation" and "test" are saved; "encode" and "score" are not.
  std::string method{};  ///< A row of the table; empty if several share the task.
  std::string classifier{};

  [[nodiscard]] Names tags() const {
    return {dataset, data_hash, std::to_string(repeat), kind, method, classifier};
  }
  static Attribution of(const Names& tags) {
    return {tags.at(0), tags.at(1), std::stoi(tags.at(2)), tags.at(3), tags.at(4), tags.at(5)};
  }
};

/// Long fits start early. Scores are used up before more are made, which bounds the memory.
enum class Urgency : std::uint8_t { kScoring, kEvaluation, kFitting, kEncoding };

/// The split of a data set that tasks belong to.
struct TaskContext {
  int group = 0;
  Attribution attribution{};

  [[nodiscard]] TaskContext serving(std::string method, std::string classifier) const {
    TaskContext context = *this;
    context.attribution.method = std::move(method);
    context.attribution.classifier = std::move(classifier);
    return context;
  }

  /// The array with its place in the schedule and in the log.
  [[nodiscard]] TaskArray place(TaskArray array, Urgency urgency, std::string kind) const {
    Attribution own = attribution;
    own.kind = std::move(kind);
    array.group = group;
    array.urgency = static_cast<int>(urgency);
    array.tags = own.tags();
    return array;
  }
};

}  // namespace ordq
