#include "worker/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include "core/cancellation.hpp"
#include "core/error.hpp"
#include "core/retry.hpp"

namespace ordq {
namespace {

constexpr int kFirstLink = 3;
constexpr int kMillisecondsPerPoll = 50;
/// Measuring the memory would slow shorter exchanges, which cannot fill much of it.
constexpr double kLongExchange = 0.005;

std::vector<char*> pointers_to(Names& texts) {
  auto pointers = column_of<std::vector<char*>>(all_items(count_of(texts)),
                                                [&](int text) { return texts[text].data(); });
  pointers.push_back(nullptr);
  return pointers;
}

/// In a session of its own, so that one signal reaches all of its children and Ctrl-C none.
pid_t spawn(Names command, Names variables, std::span<const int> links) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  for (int number = kFirstLink; const int link : links)
    posix_spawn_file_actions_adddup2(&actions, link, number++);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t process = 0;
  errno = posix_spawnp(&process, command.front().c_str(), &actions, &attributes,
                       pointers_to(command).data(), pointers_to(variables).data());
  const std::string failure = errno != 0 ? system_error_text() : "";
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (!failure.empty())
    throw std::runtime_error(fmt::format("cannot start {}: {}", ticked(command.front()), failure));
  return process;
}

std::atomic<double> most_private_bytes_seen = 0;

void note_private_bytes(pid_t process) {
  std::ifstream pages(fmt::format("/proc/{}/statm", process));
  double mapped = 0;
  double resident = 0;
  double shared = 0;
  pages >> mapped >> resident >> shared;
  const double bytes = (resident - shared) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (double most = most_private_bytes_seen;
       bytes > most && !most_private_bytes_seen.compare_exchange_weak(most, bytes);)
    continue;
}

}  // namespace

double ChildProcess::most_private_bytes() { return most_private_bytes_seen; }

ChildProcess::ChildProcess(Names command, Names variables) {
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel_.ends.data()) != 0 ||
      pipe2(lifeline_.ends.data(), O_CLOEXEC) != 0 ||
      pipe2(last_words_.ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    throw std::runtime_error("cannot connect to Python: " + system_error_text());
  std::swap(lifeline_.ends[0], lifeline_.ends[1]);
  const std::array links{&channel_, &lifeline_, &last_words_};
  Items theirs;
  for (Link* link :
       links) {  // Above the numbers that they are to get, so that none is overwritten.
    int& end = link->ends[1];
    close(std::exchange(end, fcntl(end, F_DUPFD_CLOEXEC, kFirstLink + count_of(links))));
    theirs.push_back(end);
  }
  process_ = spawn(std::move(command), std::move(variables), theirs);
  // When our end of the lifeline closes, the kernel kills the child's process group.
  fcntl(lifeline_.ends[1], F_SETOWN, -process_);
  fcntl(lifeline_.ends[1], F_SETSIG, SIGKILL);
  fcntl(lifeline_.ends[1], F_SETFL, O_ASYNC);
  for (Link* link : links) close(std::exchange(link->ends[1], -1));
}

int ChildProcess::end() {
  int status = 0;
  if (!running()) return status;
  kill(-process_, SIGKILL);
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  return status;
}

std::string ChildProcess::last_words() const {
  std::string words(4096, '\0');
  words.resize(std::max<ssize_t>(0, read(last_words_.ends[0], words.data(), words.size())));
  std::string kept;
  for (std::string_view rest = words; !rest.empty();) {
    const std::string_view line = pop_line(rest);
    if (!line.empty() && is_text(line) && line.find("\"<") == std::string_view::npos)
      kept += fmt::format("\n{}", line);
  }
  return kept;
}

void ChildProcess::report_death() {
  // The channel closes a moment before the status is known.
  siginfo_t state{};
  for (const Stopwatch watch; state.si_pid == 0 && watch.seconds() < 1;) {
    if (waitid(P_PID, process_, &state, WEXITED | WNOHANG | WNOWAIT) != 0) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const int status = end();
  if (WIFSIGNALED(status))
    throw ProcessKilled(
        fmt::format("Python was killed by signal {}{}", WTERMSIG(status), last_words()));
  throw std::runtime_error(
      fmt::format("Python exited with status {}{}", WEXITSTATUS(status), last_words()));
}

void ChildProcess::await(short event, double seconds, const Stopwatch& watch) {
  for (pollfd channel{.fd = channel_.ends[0], .events = event, .revents = 0};
       poll(&channel, 1, kMillisecondsPerPoll) <= 0;) {
    if (cancellation_token().stop_requested()) end();
    throw_if_cancelled();
    siginfo_t state{};  // A child of its own may hold the channel open.
    if (waitid(P_PID, process_, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0)
      report_death();
    if (watch.seconds() < seconds) continue;
    kill(process_, SIGUSR1);  // It answers with its traceback.
    std::this_thread::sleep_for(std::chrono::milliseconds(2 * kMillisecondsPerPoll));
    end();
    throw std::runtime_error(fmt::format("Python gave no answer within the `timeout` of {}{}",
                                         duration_text(seconds), last_words()));
  }
}

Bytes ChildProcess::exchange(std::string_view request, double seconds) {
  const Stopwatch watch;
  const auto moved = [&](ssize_t bytes) -> std::size_t {
    if (bytes == 0 || (bytes < 0 && errno != EAGAIN && errno != EINTR)) report_death();
    return std::max<ssize_t>(bytes, 0);
  };
  const auto receive = [&](void* buffer, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
      await(POLLIN, seconds, watch);
      done += moved(
          recv(channel_.ends[0], static_cast<char*>(buffer) + done, size - done, MSG_DONTWAIT));
    }
  };
  while (!request.empty()) {
    await(POLLOUT, seconds, watch);
    request.remove_prefix(
        moved(send(channel_.ends[0], request.data(), request.size(), MSG_DONTWAIT | MSG_NOSIGNAL)));
  }
  std::size_t size = 0;
  receive(&size, sizeof size);
  Bytes answer(size, '\0');
  receive(answer.data(), size);
  if (watch.seconds() > kLongExchange) note_private_bytes(process_);
  return answer;
}

}  // namespace ordq
