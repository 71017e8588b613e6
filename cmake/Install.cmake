# `cmake --install`, the CMake package, the pkg-config file and the Debian package.
include(CMakePackageConfigHelpers)

# Libraries from cluster modules are found again without LD_LIBRARY_PATH.
set_target_properties(pigan pigan_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS pigan)
install(TARGETS pigan_library EXPORT piganTargets)
install(DIRECTORY include/pigan TYPE INCLUDE)
install(DIRECTORY examples runs slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/pigan USE_SOURCE_PERMISSIONS)
install(FILES scripts/ranks.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/pigan/scripts)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pigan)
write_basic_package_version_file(piganConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT piganTargets NAMESPACE pigan:: DESTINATION ${package_dir})
install(FILES cmake/piganConfig.cmake ${PROJECT_BINARY_DIR}/piganConfigVersion.cmake DESTINATION ${package_dir})

# Relative paths keep the file right under `--prefix` and in the package.
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/pigan.pc.in pigan.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pigan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the pigan developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libopenmpi-dev)
include(CPack)
