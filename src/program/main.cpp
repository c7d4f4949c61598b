#include "cli/main.hpp"

int main(int argc, char** argv) { return ordq::cli::main(argc, argv); }
