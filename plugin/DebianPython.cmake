# Debian 13's ParaView names its Python modules without the interpreter's tag, so CMake misses their
# files and stops. The plugin uses none of them, and an export whose targets exist is not checked.
if(CMAKE_PREFIX_PATH OR DEFINED ENV{CMAKE_PREFIX_PATH} OR (ParaView_DIR AND NOT ParaView_DIR MATCHES "^/usr/lib/"))
  return() # another ParaView is meant
endif()
file(GLOB_RECURSE exports /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/paraview-5.13/*Python*-targets.cmake)
foreach(export IN LISTS exports)
  file(STRINGS ${export} targets REGEX "^add_library")
  list(TRANSFORM targets REPLACE "^add_library\\(([^ ]+).*" "\\1")
  foreach(target IN LISTS targets)
    add_library(${target} INTERFACE IMPORTED)
  endforeach()
endforeach()
