include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ordq)
set(data_folder ${CMAKE_INSTALL_DATADIR}/ordq)

# Libraries outside the system's folders, such as conda's, are found where they were at the build.
set_target_properties(ordq ordq_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ordq)
install(TARGETS ordq_shared EXPORT ordq INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES src/api/ordq.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ordq)
install(FILES src/infer/questions.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ordq/infer)
install(EXPORT ordq NAMESPACE ordq:: FILE ordqConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(ordqConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ordqConfigVersion.cmake DESTINATION ${package_folder})

install(DIRECTORY hdf5schemas jobs slurm DESTINATION ${data_folder} PATTERN site.sh EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md LICENSE TYPE DOC)
install(FILES packaging/ordq.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME ordq
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ordq project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "estimates how a sample divides into classes")
set(CPACK_PACKAGE_DESCRIPTION "Quantification of ordinal and other classes, from one file to a study under MPI.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin, python3-numpy")
include(CPack)
