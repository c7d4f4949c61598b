#include "classify/linear/serial_blas.hpp"

#include <mutex>

// Null unless the system's BLAS is OpenBLAS.
extern "C" [[gnu::weak]] int openblas_get_num_threads();
extern "C" [[gnu::weak]] void openblas_set_num_threads(int threads);

namespace ordq {
namespace {

std::mutex blas_mutex;
int blas_users = 0;
int blas_threads_of_host = 1;

bool has_openblas() {
  return openblas_get_num_threads != nullptr && openblas_set_num_threads != nullptr;
}

}  // namespace

SerialBlas::SerialBlas() {
  const std::scoped_lock lock(blas_mutex);
  if (!has_openblas() || blas_users++ > 0) return;
  blas_threads_of_host = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  const std::scoped_lock lock(blas_mutex);
  if (has_openblas() && --blas_users == 0) openblas_set_num_threads(blas_threads_of_host);
}

}  // namespace ordq
