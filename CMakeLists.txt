cmake_minimum_required(VERSION 3.25)
project(ParaConv VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Convolution of fields on grids and meshes, on the GPU and the CPU")

option(PARACONV_CUDA "Build the CUDA back end where nvcc is found" ON)
option(PARACONV_PLUGIN "Build the ParaView plugin where ParaView is found" ON)
option(PARACONV_MPI "Build libparaconv_mpi where MPI is found" ON)
option(PARACONV_TESTS "Build the tests" ON)
option(PARACONV_WERROR "Treat warnings as errors" OFF)
set(PARACONV_SANITIZE "" CACHE STRING "Sanitizers for C and C++, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(PARACONV_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${PARACONV_SANITIZE}>"
                      "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${PARACONV_SANITIZE})
endif()

# Gives a target the project's warnings.
function(paraconv_warnings target)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wshadow>)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${PARACONV_WERROR})
endfunction()

if(PARACONV_TESTS)
  enable_testing()
endif()

include(cuda/Detect.cmake)
include(cmake/Fft.cmake)
add_subdirectory(core)
if(PARACONV_MPI)
  add_subdirectory(mpi)
endif()
add_subdirectory(python)

if(PARACONV_PLUGIN)
  enable_language(CXX)
  add_subdirectory(plugin)
endif()

if(PARACONV_TESTS)
  add_subdirectory(bench/exchange)
  add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
