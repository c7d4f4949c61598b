#pragma once

// The instruction sets for which Highway compiles the kernels. Include this before Highway.

// The kernels keep blocks of vectors in arrays, and count their lanes when they are compiled. The
// scalable vectors of Arm's SVE and of RISC-V allow neither, so Arm uses NEON.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
