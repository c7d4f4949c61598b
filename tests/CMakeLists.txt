find_package(doctest CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
add_executable(ordq_tests main.cpp ${sources})
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(ordq_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 10)
target_include_directories(ordq_tests PRIVATE .)
target_compile_options(ordq_tests PRIVATE -O1) # Compiles faster; the library keeps its own level.
target_compile_definitions(ordq_tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS ORDQ_REFERENCE="${CMAKE_CURRENT_SOURCE_DIR}/reference")
target_link_libraries(ordq_tests PRIVATE ordq_cluster ordq_report doctest::doctest)

if(ORDQ_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_readers fuzz/readers.cpp)
  target_include_directories(fuzz_readers PRIVATE .)
  target_link_libraries(fuzz_readers PRIVATE ordq_data -fsanitize=fuzzer)
endif()
