# scripts/packages.txt names the Debian package of each.
set(MPI_CXX_SKIP_MPICXX ON)
set(HDF5_PREFER_PARALLEL OFF)

find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS mpi serialization)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(tsl-robin-map CONFIG REQUIRED)
find_package(tomlplusplus 3 CONFIG REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
pkg_check_modules(xgboost REQUIRED IMPORTED_TARGET xgboost>=1.6)

find_library(LIBLINEAR linear REQUIRED)
find_library(LIBSVM svm REQUIRED)
