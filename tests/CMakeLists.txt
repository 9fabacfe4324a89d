add_subdirectory(core)
add_subdirectory(fuzz)
add_subdirectory(c_api)
add_subdirectory(install)
