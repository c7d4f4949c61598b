find_package(doctest CONFIG REQUIRED)

add_library(ordq_test_settings INTERFACE)
target_include_directories(ordq_test_settings INTERFACE .)
target_compile_options(ordq_test_settings INTERFACE -O1) # Compiles faster; the library keeps its own level.
target_compile_definitions(ordq_test_settings INTERFACE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS ORDQ_REFERENCE="${CMAKE_CURRENT_SOURCE_DIR}/reference")
target_link_libraries(ordq_test_settings INTERFACE doctest::doctest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
add_executable(ordq_tests main.cpp ${sources} ../src/cluster/no_mpi.cpp)
set_source_files_properties(main.cpp ../src/cluster/no_mpi.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(ordq_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 10)
target_link_libraries(ordq_tests PRIVATE ordq_cluster ordq_report ordq_test_settings)

# Those of them that scripts/test-arm runs under an emulator.
file(GLOB numeric_sources CONFIGURE_DEPENDS numeric/*.cpp)
add_executable(ordq_numeric_tests EXCLUDE_FROM_ALL main.cpp support/support.cpp ${numeric_sources})
target_link_libraries(ordq_numeric_tests PRIVATE ordq_numeric ordq_test_settings)

if(ORDQ_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_readers fuzz/readers.cpp)
  target_include_directories(fuzz_readers PRIVATE .)
  target_link_libraries(fuzz_readers PRIVATE ordq_features -fsanitize=fuzzer)
endif()
