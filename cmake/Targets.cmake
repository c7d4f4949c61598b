# Settings that all of ordq's own code shares.
add_library(ordq_settings INTERFACE)
target_include_directories(ordq_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(ordq_settings INTERFACE EIGEN_DONT_PARALLELIZE)
target_compile_options(ordq_settings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${ORDQ_WERROR}>:-Werror>)
target_link_libraries(ordq_settings INTERFACE Eigen3::Eigen fmt::fmt Threads::Threads)

# ordq_library(NAME USES folder... [LINKS library...]) makes src/NAME the target ordq_NAME.
function(ordq_library name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(TRANSFORM ARG_USES PREPEND ordq_)
  add_library(ordq_${name} STATIC ${sources})
  target_link_libraries(ordq_${name} PUBLIC ordq_settings ${ARG_USES} ${ARG_LINKS})
endfunction()

# Writes a header with the text of each schema, so that the program needs no file beside it.
function(embed_schemas header)
  file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/hdf5schemas/*.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schemas})
  foreach(schema IN LISTS schemas)
    file(READ ${schema} text)
    string(APPEND texts "R\"schema(${text})schema\",\n")
  endforeach()
  file(CONFIGURE OUTPUT ${header} @ONLY CONTENT
    "#pragma once\n#include <array>\ninline constexpr std::array kSchemaTexts{\n@texts@};\n")
endfunction()
