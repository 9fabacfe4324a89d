# Installs this build and uses it. scripts/matrix does so from a git URL with the build tree deleted.
if(PARACONV_SANITIZE)
  return()
endif()

set(ways prefix)
find_program(PARACONV_DPKG_SHLIBDEPS dpkg-shlibdeps)
# A Debian package can depend only on Debian's own ParaView.
if(PARACONV_DPKG_SHLIBDEPS AND (NOT ParaView_DIR OR ParaView_DIR MATCHES "^/usr/lib/"))
  list(APPEND ways deb)
endif()
foreach(way IN LISTS ways)
  add_test(NAME install.${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_build ${way} ${PROJECT_BINARY_DIR})
  # Both write the build tree's install manifest.
  set_tests_properties(install.${way} PROPERTIES
    LABELS "install;cpu" RESOURCE_LOCK install_manifest TIMEOUT 600
    ENVIRONMENT PARACONV_EXPECT_PLUGIN=$<TARGET_EXISTS:ParaConv>)
endforeach()
