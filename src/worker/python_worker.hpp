#pragma once

#include <deque>

#include "core/key.hpp"
#include "worker/child_process.hpp"

namespace ordq {

/// A call of a function in python/ordq_worker.
struct PythonCall {
  std::string function;  ///< Such as "methods.fit".
  Record arguments{};
  std::map<std::string, Key> held{};  ///< Further arguments, by the names that they are held under.
  double seconds = 120;               ///< Its time limit.
};

/// A Python process for one thread. Calls throw std::runtime_error, with Python's traceback.
class PythonWorker {
 public:
  /// `modules` has the `names`, `paths` and `sources` of modules that it can import, or is empty.
  explicit PythonWorker(const Record& modules = {});

  /// False after a crash or a timeout, and in the child of a fork. Its owner then starts another.
  [[nodiscard]] bool running() const { return process_.running(); }
  Record call(PythonCall call);
  /// Has the worker hold a call's result under this name, unless it does. It holds only the few
  /// that were last asked for.
  void hold(const Key& name, const std::function<PythonCall()>& make_call);

 private:
  Record request_of(PythonCall call);
  Record exchange(const Record& request, double seconds);

  ChildProcess process_;
  std::deque<Key> held_;
  Names forgotten_;
};

/// A name for `hold` that nothing else in this process has.
Key fresh_name();

/// The interpreter where $ORDQ_PYTHON names none. It may be set before any worker starts.
std::string& default_interpreter();

}  // namespace ordq
