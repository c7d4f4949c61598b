#pragma once

namespace ordq::cli {

/// The command `ordq`, for the program and for the Python package. It takes over the process: it
/// handles signals, and after a failure it exits without returning.
int main(int argc, const char* const* argv);

}  // namespace ordq::cli
