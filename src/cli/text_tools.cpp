// `ordq fine-tune` and `ordq prepare-amazon`, which python/ordq_text carries out.

#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "core/environment.hpp"
#include "worker/python_worker.hpp"

namespace ordq::cli {
namespace {

// The current folder is no place to import from.
constexpr const char* kStart = R"(
import importlib.util, runpy, sys
sys.path[:] = filter(None, sys.path)
if importlib.util.find_spec("ordq_text") is None:
    print(f"error: {sys.executable} lacks ordq's Python package", file=sys.stderr)
    print("help: install `ordq[text]`; ORDQ_PYTHON can name another interpreter", file=sys.stderr)
    sys.exit(2)
runpy.run_module("ordq_text", run_name="__main__")
)";

}  // namespace

int run_text_tool(const std::string& name, const Names& arguments) {
  Names command{environment("ORDQ_PYTHON").value_or(default_interpreter()), "-c", kStart, name};
  command.insert(command.end(), arguments.begin(), arguments.end());
  auto words = column_of<std::vector<char*>>(all_items(count_of(command)),
                                             [&](int word) { return command[word].data(); });
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  throw InputError(fmt::format("`ordq {}` is run by Python, and {} cannot be started: {}", name,
                               ticked(command.front()), system_error_text()),
                   {}, "install Python and `ordq[text]`; ORDQ_PYTHON can name the interpreter");
}

}  // namespace ordq::cli
