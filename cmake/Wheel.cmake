# Links the module of the self-contained wheel with the static libraries of
# packaging/wheel/build-libraries, which do not name the libraries that they need themselves.
find_package(ICU REQUIRED COMPONENTS data)
find_library(SZIP sz REQUIRED)
pkg_check_modules(pixman REQUIRED IMPORTED_TARGET pixman-1)
target_link_libraries(ordq_hdf5 INTERFACE ${SZIP} ZLIB::ZLIB)
target_link_libraries(ordq_table INTERFACE ICU::data)
target_link_libraries(ordq_figure INTERFACE PkgConfig::pixman ZLIB::ZLIB)

target_sources(ordq_python PRIVATE packaging/wheel/older_symbols.c)
target_link_options(ordq_python PRIVATE
  LINKER:--wrap=hypot LINKER:--wrap=_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE)
set_target_properties(ordq_python PROPERTIES C_VISIBILITY_PRESET hidden)
