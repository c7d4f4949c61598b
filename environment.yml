# All that builds and runs ordq, without root. docs/install.md has the commands.
name: ordq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - openmpi
  - libboost-devel
  - libboost-mpi
  - hdf5
  - eigen 3.4.*
  - fmt
  - cli11
  - tomlplusplus
  - nlohmann_json
  - simdjson
  - fast_float
  - tsl_robin_map
  - libhwy
  - libutf8proc
  - icu
  - xxhash
  - zlib
  - libxgboost * cpu*
  - libsvm
  - cairo
  - expat
  - freetype
  - xorg-xorgproto
  - python >=3.11
  - pip
