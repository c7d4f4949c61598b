#include "worker/python_worker.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "core/environment.hpp"
#include "worker/frame.hpp"
#include "worker_texts.hpp"

namespace ordq {
namespace {

constexpr int kMostHeld = 8;

// Until the worker has started, its errors are its last words. The current folder is no place to
// import from, since ranks may differ in it.
constexpr const char* kBootstrap =
    "import os, sys; sys.stderr = open(5, 'w', closefd=False); "
    "sys.version_info >= (3, 9) or "
    "sys.exit('ordq needs Python 3.9 or later, and this is %d.%d' % sys.version_info[:2]); "
    "sys.path[:] = filter(None, sys.path); "
    "exec(compile(os.environ.pop('ORDQ_WORKER'), '<ordq>', 'exec'))";

Names worker_variables() {
  Names variables{"PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1"};
  for (const auto& [file, text] : kWorkerTexts) {
    if (file == "channel.py") variables.push_back("ORDQ_WORKER=" + std::string(text));
  }
  // Each compute thread has its own worker.
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"}) {
    if (!environment(name)) variables.push_back(std::string(name) + "=1");
  }
  // joblib's processes would be unseeded, and could not import the modules that ordq sends.
  if (!environment("JOBLIB_MULTIPROCESSING")) variables.emplace_back("JOBLIB_MULTIPROCESSING=0");
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}) {
    if (!environment(name)) continue;
    variables.push_back("ORDQ_LOCAL_RANK=" + std::to_string(number_in_environment(name, 0)));
    break;
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;  // A worker is no rank.
    if (!variable.starts_with("OMPI_") && !variable.starts_with("PMI") &&
        !variable.starts_with("PYTHONHASHSEED="))
      variables.emplace_back(variable);
  }
  return variables;
}

Record own_modules() {
  Names names;
  Names paths;
  Names sources;
  for (const auto& [file, text] : kWorkerTexts) {
    const std::string stem(file.substr(0, file.rfind('.')));
    names.push_back(stem == "__init__" ? "ordq_worker" : "ordq_worker." + stem);
    paths.push_back("<ordq>/" + std::string(file));
    sources.emplace_back(text);
  }
  Record modules;
  modules.set("names", names);
  modules.set("paths", paths);
  modules.set("sources", sources);
  return modules;
}

}  // namespace

PythonWorker::PythonWorker(const Record& modules)
    : process_({environment("ORDQ_PYTHON").value_or(default_interpreter()), "-c", kBootstrap},
               worker_variables()) {
  for (const Record& sent : {own_modules(), modules}) {
    Record request;
    request.set("modules", sent);
    if (!request.arrays().empty()) exchange(request, PythonCall{.function = ""}.seconds);
  }
}

Record PythonWorker::exchange(const Record& request, double seconds) {
  Record answer = record_in(process_.exchange(frame_of(request), seconds));
  if (answer.has("failure")) throw std::runtime_error(answer.text("failure"));
  return answer.take("result");
}

Record PythonWorker::request_of(PythonCall call) {
  Record request;
  request.set("function", std::move(call.function));
  request.set("arguments", std::move(call.arguments));
  request.set("forget", std::exchange(forgotten_, {}));
  for (const auto& [argument, name] : call.held) request.set("held/" + argument, name.hex());
  return request;
}

Record PythonWorker::call(PythonCall call) {
  const double seconds = call.seconds;
  return exchange(request_of(std::move(call)), seconds);
}

void PythonWorker::hold(const Key& name, const std::function<PythonCall()>& make_call) {
  if (std::erase(held_, name) == 0) {
    PythonCall call = make_call();
    const double seconds = call.seconds;
    Record request = request_of(std::move(call));
    request.set("keep", name.hex());
    exchange(request, seconds);
  }
  held_.push_back(name);
  if (count_of(held_) <= kMostHeld) return;
  forgotten_.push_back(held_.front().hex());
  held_.pop_front();
}

Key fresh_name() {
  static std::atomic<std::int64_t> count = 0;
  return Key().with("held", count++);
}

std::string& default_interpreter() {
  static std::string interpreter = "python3";
  return interpreter;
}

}  // namespace ordq
