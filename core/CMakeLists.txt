# paraconv_internal holds every object with its internal symbols, for the tests; the shared
# library paraconv is made of the same objects and exports only the public interface.
find_package(Threads REQUIRED)
set(PARACONV_CXX_RUNTIME stdc++ CACHE STRING "What follows -l for the C++ runtime")
mark_as_advanced(PARACONV_CXX_RUNTIME)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../cpu/*.c)
add_library(paraconv_internal STATIC ${sources})
target_include_directories(paraconv_internal PUBLIC include .)
target_compile_definitions(paraconv_internal PRIVATE PARACONV_VERSION="${PROJECT_VERSION}" _GNU_SOURCE)
target_link_libraries(paraconv_internal PUBLIC Threads::Threads m)
set_target_properties(paraconv_internal PROPERTIES C_VISIBILITY_PRESET hidden LINKER_LANGUAGE C)
paraconv_warnings(paraconv_internal)
# A sum must round alike in a vector loop and in its tail, so only the code decides what is fused.
target_compile_options(paraconv_internal PRIVATE $<$<COMPILE_LANGUAGE:C>:-ffp-contract=off -fno-math-errno -fno-trapping-math>)

# Each file in operations/ is an operation of that name.
file(GLOB operations CONFIGURE_DEPENDS operations/*.c)
list(TRANSFORM operations REPLACE "^.*/(.*)\\.c$" "VISIT(\\1)" OUTPUT_VARIABLE visits)
list(JOIN visits " " visits)
file(CONFIGURE OUTPUT operation_list.h CONTENT "#define PC_EACH_OPERATION(VISIT) ${visits}\n")
target_include_directories(paraconv_internal PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB files_with_maps CONFIGURE_DEPENDS operations/*.c program/program.c program/bank.c program/cutoff.c
  program/masked_*.c)
list(FILTER files_with_maps EXCLUDE REGEX "/masked_input.c$")

if(TARGET paraconv_transform)
  target_sources(paraconv_internal PRIVATE $<TARGET_OBJECTS:paraconv_transform>)
  set_source_files_properties(../cpu/fft.c PROPERTIES COMPILE_DEFINITIONS PARACONV_HAS_DUCC0)
  target_link_libraries(paraconv_internal PRIVATE -l${PARACONV_CXX_RUNTIME})
endif()

if(PARACONV_HAS_CUDA)
  add_subdirectory(../cuda "${PROJECT_BINARY_DIR}/cuda")
  target_sources(paraconv_internal PRIVATE $<TARGET_OBJECTS:paraconv_cuda>)
  target_compile_definitions(paraconv_internal PRIVATE PARACONV_HAS_CUDA)
  # The launch stubs that nvcc writes guard their statics through the C++ runtime.
  target_link_libraries(paraconv_internal PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS} -l${PARACONV_CXX_RUNTIME})
endif()

add_library(paraconv SHARED $<TARGET_OBJECTS:paraconv_internal>)
add_library(ParaConv::paraconv ALIAS paraconv)
target_include_directories(paraconv INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(paraconv PRIVATE paraconv_internal)
target_link_options(paraconv PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(paraconv PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C)
