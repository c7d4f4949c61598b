#include "report/page/gnuplot.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "core/error.hpp"

namespace ordq {
namespace {

class Scratchpad {
 public:
  explicit Scratchpad(std::string_view content = "") : file_(std::tmpfile(), std::fclose) {
    if (!file_ || write(descriptor(), content.data(), content.size()) != std::ssize(content))
      throw std::runtime_error("cannot write a temporary file: " + system_error_text());
    lseek(descriptor(), 0, SEEK_SET);
  }

  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }
  [[nodiscard]] std::string content() const {
    std::string bytes(lseek(descriptor(), 0, SEEK_END), '\0');
    bytes.resize(std::max<ssize_t>(0, pread(descriptor(), bytes.data(), bytes.size(), 0)));
    return bytes;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace

std::string run_gnuplot(const std::string& script) {
  const std::array streams{Scratchpad(script), Scratchpad(), Scratchpad()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const Scratchpad& stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream.descriptor(), number++);
  std::string program = "gnuplot";
  std::string ignore_settings = "--default-settings";
  const std::array<char*, 3> arguments{program.data(), ignore_settings.data(), nullptr};
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw InputError("figures need the program `gnuplot`, which is not on the PATH", {},
                     "install Debian's `gnuplot-nox`, or conda-forge's `gnuplot`");
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("gnuplot failed: " + one_line(streams[2].content()));
  return streams[1].content();
}

}  // namespace ordq
