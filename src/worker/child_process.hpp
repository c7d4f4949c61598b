#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <array>

#include "core/record.hpp"
#include "core/status.hpp"

namespace ordq {

/// A program that answers requests on its descriptor 3, and may leave last words on descriptor 5.
/// What it prints goes to standard error. Neither it nor its own children outlive this object or
/// this process, however that ends.
class ChildProcess {
 public:
  /// Throws std::runtime_error if it cannot be started.
  ChildProcess(Names command, Names variables);
  ~ChildProcess() { end(); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Sends a frame, and returns the answer without its length. If the program ends, takes longer
  /// than `seconds` or the work is cancelled, it kills the program and throws std::runtime_error.
  Bytes exchange(std::string_view request, double seconds);
  /// False in a forked copy of this process, which must neither ask nor end its parent's program.
  [[nodiscard]] bool running() const { return process_ > 0 && parent_ == getpid(); }
  /// The most memory that any child of this process had for itself after a long exchange.
  static double most_private_bytes();

 private:
  /// This process's end and the child's.
  struct Link {
    std::array<int, 2> ends{-1, -1};

    Link() = default;
    ~Link() {
      for (const int end : ends) close(end);
    }
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
  };

  void await(short event, double seconds, const Stopwatch& watch);
  /// Returns its wait status.
  int end();
  [[nodiscard]] std::string last_words() const;
  [[noreturn]] void report_death();

  Link channel_;
  Link lifeline_;
  Link last_words_;
  pid_t parent_ = getpid();
  pid_t process_ = 0;
};

}  // namespace ordq
