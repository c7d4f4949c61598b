cmake_minimum_required(VERSION 3.22)
project(ordq VERSION 0.4.0 LANGUAGES C CXX) # FindHDF5 probes with the C compiler.

option(ORDQ_TESTS "Build the unit tests and the benchmarks" ON)
option(ORDQ_PROGRAM "Build the program and the C++ library; the program needs MPI" ON)
option(ORDQ_PYTHON "Build the Python module" OFF)
option(ORDQ_LIBLINEAR "Use LIBLINEAR, without which the linear svm cannot be fitted" ON)
option(ORDQ_WERROR "Treat compiler warnings as errors" OFF)
set(ORDQ_SANITIZE "" CACHE STRING "Clang's sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Eigen takes seconds to parse, so each folder compiles, and is linted, as one unit.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

if(ORDQ_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -Wno-deprecated-declarations")
  add_compile_options(-fsanitize=${ORDQ_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ORDQ_SANITIZE})
endif()

add_subdirectory(src)
if(ORDQ_PROGRAM)
  include(cmake/Install.cmake)
endif()
if(ORDQ_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
