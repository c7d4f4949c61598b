# Each folder is one target, and uses only folders above it.
ordq_library(core LINKS Boost::serialization PkgConfig::utf8proc PkgConfig::xxhash)
ordq_library(numeric USES core LINKS PkgConfig::highway)
ordq_library(measure USES core)
ordq_library(hdf5 USES core LINKS hdf5::hdf5)
ordq_library(worker USES core)
ordq_library(table USES hdf5 worker LINKS ICU::uc ZLIB::ZLIB FastFloat::fast_float tsl::robin_map nlohmann_json::nlohmann_json simdjson::simdjson)
ordq_library(data USES table)
ordq_library(features USES data)
ordq_library(sampling USES core)
ordq_library(classify USES numeric sampling LINKS PkgConfig::xgboost nlohmann_json::nlohmann_json svm_libraries)
ordq_library(quantify USES classify)
ordq_library(infer USES features measure quantify)
ordq_library(unfold USES infer)
ordq_library(engine USES core)
ordq_library(plugin USES measure quantify worker LINKS nlohmann_json::nlohmann_json)
ordq_library(workflow USES engine infer plugin LINKS tomlplusplus::tomlplusplus)
ordq_library(store USES workflow hdf5)
ordq_library(figure USES core LINKS PkgConfig::cairo)
ordq_library(report USES store figure unfold)
ordq_library(api USES store unfold)
ordq_library(cluster USES engine EXCEPT world.cpp no_mpi.cpp) # Each user links one of the two.
ordq_library(cli USES api cluster report LINKS CLI11::CLI11)

# Methods are edited most often, so they compile in units of a few files.
set_target_properties(ordq_quantify PROPERTIES UNITY_BUILD_BATCH_SIZE 4)

# Files that serialise the same types share a unit, as that code is most of the compiler's work.
compile_in_units(workflow
  study ".*"
  job "job/.*|grid|suitability"
  inputs "imported|job_inputs|listed_samples|sample_files|sample_supply|study_checks"
  models "(encoding|model)_tasks"
  evaluation "evaluation|plugin_tasks|trial_values"
  choice "fit/.*"
  fit "fit/(fit|request|candidates)"
  fit_tasks "fit_tasks")

set_source_files_properties(core/version.cpp PROPERTIES
  COMPILE_DEFINITIONS ORDQ_VERSION="${PROJECT_VERSION}")

# Highway includes such a file again for each instruction set, and needs its loops unrolled.
file(GLOB kernel_sources CONFIGURE_DEPENDS numeric/*kernels.cpp)
set_source_files_properties(${kernel_sources} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O3)

# As objects of their own, the lists can be replaced at link time, as the tests of the manual do.
set_source_files_properties(table/formats/list.cpp classify/kinds/list.cpp quantify/methods/list.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

embed_texts(ordq_store schema_texts.hpp kSchemaTexts hdf5schemas/*.toml)
embed_texts(ordq_worker worker_texts.hpp kWorkerTexts python/ordq_worker/*.py python/ordq/_histograms.py)

if(ORDQ_PROGRAM)
  add_executable(ordq program/main.cpp cluster/world.cpp)
  target_link_libraries(ordq PRIVATE ordq_cli Boost::mpi MPI::MPI_CXX)

  # libordq holds the other folders within it, so a program that uses it needs no other package.
  add_library(ordq_shared SHARED $<TARGET_OBJECTS:ordq_api>)
  target_link_libraries(ordq_shared PRIVATE ordq_store ordq_unfold -Wl,--exclude-libs,ALL)
  target_compile_features(ordq_shared INTERFACE cxx_std_17)
  set_target_properties(ordq_shared PROPERTIES
    OUTPUT_NAME ordq EXPORT_NAME ordq LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()

if(ORDQ_PYTHON)
  file(GLOB python_sources CONFIGURE_DEPENDS python/*.cpp)
  Python_add_library(ordq_python MODULE WITH_SOABI ${python_sources} cluster/no_mpi.cpp)
  target_link_libraries(ordq_python PRIVATE ordq_cli pybind11::headers -Wl,--exclude-libs,ALL)
  set_target_properties(ordq_python PROPERTIES
    OUTPUT_NAME _core CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/ordq)
  if(SKBUILD)
    install(TARGETS ordq_python DESTINATION ordq)
  else() # With the sources linked beside the module, build/python can stand on the PYTHONPATH.
    file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/python/ordq/*.py)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/ordq)
    foreach(file IN LISTS package_files)
      file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/${file} SYMBOLIC)
    endforeach()
  endif()
endif()
