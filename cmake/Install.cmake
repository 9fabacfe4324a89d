# Installs the C library with its headers and package files, and describes the Debian package.
# Every path is relative, so an installed tree may be moved. plugin/ installs the plugin.
include(CMakePackageConfigHelpers)

install(TARGETS paraconv EXPORT ParaConvTargets)
install(DIRECTORY core/include/ TYPE INCLUDE)
if(TARGET paraconv_mpi) # exported apart, so that other users need no MPI
  install(TARGETS paraconv_mpi EXPORT ParaConvMpiTargets)
  install(DIRECTORY mpi/include/ TYPE INCLUDE)
  install(EXPORT ParaConvMpiTargets NAMESPACE ParaConv:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ParaConv)
endif()
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs/ TYPE DOC)

# The demo finds its parts by their places in the source tree.
set(share_dir ${CMAKE_INSTALL_DATADIR}/paraconv)
install(DIRECTORY examples DESTINATION ${share_dir} PATTERN __pycache__ EXCLUDE)
if(TARGET ParaConv)
  install(PROGRAMS scripts/demo DESTINATION ${share_dir}/scripts)
  install(FILES scripts/demo.py DESTINATION ${share_dir}/scripts)
  install(FILES data/turbulence.vti data/README.md DESTINATION ${share_dir}/data)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ParaConv)
install(EXPORT ParaConvTargets NAMESPACE ParaConv:: DESTINATION ${package_dir})
# VTK exports its modules from the build tree too, and so needs what they link to.
export(EXPORT ParaConvTargets NAMESPACE ParaConv:: FILE package/ParaConvTargets.cmake)
configure_file(cmake/ParaConvConfig.cmake.in package/ParaConvConfig.cmake @ONLY)
write_basic_package_version_file(package/ParaConvConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/ParaConvConfig.cmake
              ${PROJECT_BINARY_DIR}/package/ParaConvConfigVersion.cmake DESTINATION ${package_dir})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE prefix_from_pc_file)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE includedir_from_prefix)
configure_file(cmake/paraconv.pc.in package/paraconv.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/paraconv.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME paraconv)
set(CPACK_PACKAGE_CONTACT "The ParaConv authors")
set(CPACK_PACKAGE_DESCRIPTION "A ParaView plugin, and the C library that it runs on.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also makes dpkg run ldconfig
include(CPack)
