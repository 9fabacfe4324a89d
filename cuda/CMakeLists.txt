# The CUDA back end's objects, which join the core's in the library.
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24) # or CMake 3.25.1 fails on a toolkit without nvToolsExt
find_package(CUDAToolkit 12 REQUIRED GLOBAL)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cu)
# nvcc compiles the maps from the C files that hold them.
foreach(file IN LISTS files_with_maps)
  cmake_path(GET file STEM name)
  file(CONFIGURE OUTPUT maps/${name}.cu CONTENT "#include \"map.cuh\"\n#include \"${file}\"\n")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/maps/${name}.cu)
endforeach()
add_library(paraconv_cuda OBJECT ${sources})
target_include_directories(paraconv_cuda PRIVATE . ../core ../core/include)
target_include_directories(paraconv_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(paraconv_cuda PRIVATE _GNU_SOURCE)
target_compile_options(paraconv_cuda PRIVATE
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall;-Xfatbin=-compress-all>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-Wall;-Wno-unknown-cuda-version;-Wno-pass-failed;-Wno-bitwise-conditional-parentheses;-Wno-bitwise-instead-of-logical>")
set_target_properties(paraconv_cuda PROPERTIES
  CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY None C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
paraconv_warnings(paraconv_cuda)
