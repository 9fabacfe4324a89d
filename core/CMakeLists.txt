# paraconv_internal holds every object with its internal symbols, for the tests; the shared
# library paraconv is made of the same objects and exports only the public interface.
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(paraconv_internal STATIC ${sources})
target_include_directories(paraconv_internal PUBLIC include .)
target_compile_definitions(paraconv_internal PRIVATE PARACONV_VERSION="${PROJECT_VERSION}" _GNU_SOURCE)
target_link_libraries(paraconv_internal PUBLIC Threads::Threads m)
set_target_properties(paraconv_internal PROPERTIES C_VISIBILITY_PRESET hidden)
paraconv_warnings(paraconv_internal)

add_library(paraconv SHARED $<TARGET_OBJECTS:paraconv_internal>)
add_library(ParaConv::paraconv ALIAS paraconv)
target_include_directories(paraconv INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(paraconv PRIVATE paraconv_internal)
target_link_options(paraconv PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(paraconv PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C)
