# Settings that all of ordq's own code shares.
add_library(ordq_settings INTERFACE)
target_include_directories(ordq_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(ordq_settings INTERFACE EIGEN_DONT_PARALLELIZE)
target_compile_options(ordq_settings INTERFACE -fno-semantic-interposition
  -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${ORDQ_WERROR}>:-Werror>)
target_link_libraries(ordq_settings INTERFACE Eigen3::Eigen fmt::fmt Threads::Threads)

# Fails if a file of src/NAME includes from a folder that `uses` does not reach.
function(require_only_includes_of name uses)
  set(allowed ${name})
  foreach(folder IN LISTS uses)
    get_property(reached GLOBAL PROPERTY ordq_reached_by_${folder})
    list(APPEND allowed ${reached})
  endforeach()
  set_property(GLOBAL PROPERTY ordq_reached_by_${name} ${allowed})
  file(GLOB_RECURSE files ${name}/*pp)
  foreach(file IN LISTS files)
    file(STRINGS ${file} folders REGEX "^#include \"[a-z0-9]+/")
    list(TRANSFORM folders REPLACE "^#include \"([a-z0-9]+)/.*" "\\1")
    list(REMOVE_ITEM folders ${allowed})
    if(folders)
      message(FATAL_ERROR "${file} includes from ${folders}, which ${name} may not use")
    endif()
  endforeach()
endfunction()

# ordq_library(NAME USES folder... [LINKS library...] [EXCEPT file...]) makes src/NAME the target
# ordq_NAME.
function(ordq_library name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS;EXCEPT" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(TRANSFORM ARG_EXCEPT PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/${name}/)
  list(REMOVE_ITEM sources ${ARG_EXCEPT})
  require_only_includes_of(${name} "${ARG_USES}")
  list(TRANSFORM ARG_USES PREPEND ordq_)
  add_library(ordq_${name} STATIC ${sources})
  target_link_libraries(ordq_${name} PUBLIC ordq_settings ${ARG_USES} ${ARG_LINKS})
endfunction()

# compile_in_units(FOLDER UNIT regex [UNIT regex]...) compiles a large folder as several units, so
# that an edit rebuilds only one. A file joins the last unit whose expression matches its path.
function(compile_in_units folder)
  set_target_properties(ordq_${folder} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ordq_${folder} SOURCES)
  while(ARGN)
    list(POP_FRONT ARGN unit expression)
    set(members ${sources})
    list(FILTER members INCLUDE REGEX "/src/${folder}/(${expression})\\.cpp$")
    set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${unit})
  endwhile()
endfunction()

# Writes a header with the name and the text of each matching file, as the array `variable`, so that
# the program needs no file beside it.
function(embed_texts target header variable)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    file(READ ${file} text)
    get_filename_component(name ${file} NAME)
    string(APPEND texts "Named{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/${header} @ONLY CONTENT "#pragma once
#include <array>
#include <string_view>
#include <utility>
inline constexpr auto @variable@ = [] {
using Named = std::pair<std::string_view, std::string_view>;
return std::array{\n@texts@};
}();\n")
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
