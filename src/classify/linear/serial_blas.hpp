#pragma once

namespace ordq {

/// Keeps OpenBLAS, which LIBLINEAR may call, on one thread, since its sums depend on their number.
/// OpenBLAS has one setting for the whole process, so the last of these to end restores it.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
};

}  // namespace ordq
