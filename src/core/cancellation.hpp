#pragma once

#include <stdexcept>
#include <stop_token>

namespace ordq {

/// The token by which the calling thread's work can be cancelled.
inline std::stop_token& cancellation_token() {
  thread_local std::stop_token token;
  return token;
}

/// Long loops call this, so that a fit whose result nobody awaits frees its CPU.
inline void throw_if_cancelled() {
  if (cancellation_token().stop_requested()) throw std::runtime_error("cancelled");
}

}  // namespace ordq
