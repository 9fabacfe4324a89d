# Takes nvcc from packages into the build folder, where the machine has none.
set(PARACONV_FETCH_NVCC OFF CACHE STRING "Fetch nvcc if there is none: ON, OFF, or AUTO for where there is a driver")
set(fetched ${PROJECT_BINARY_DIR}/nvcc)

function(paraconv_find_or_fetch_nvcc)
  # NVIDIA's installers put it there and leave PATH alone.
  find_program(nvcc nvcc PATHS /usr/local/cuda/bin NO_CACHE)
  if(NOT nvcc)
    execute_process(COMMAND nvidia-smi --query-gpu=driver_version --format=csv,noheader
                    OUTPUT_VARIABLE driver ERROR_QUIET)
    string(REGEX MATCH "^[0-9]+" driver "${driver}")
    if(NOT driver AND PARACONV_FETCH_NVCC STREQUAL AUTO)
      return()
    endif()
    set(major 13)
    if(driver AND driver LESS 580)
      set(major 12)
    endif()
    execute_process(COMMAND ${CMAKE_COMMAND} -E env PYTHON=${Python_EXECUTABLE}
                            ${PROJECT_SOURCE_DIR}/scripts/fetch-nvcc ${major} ${fetched}
                    RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "nvcc could not be fetched. -DPARACONV_CUDA=OFF builds for the CPU alone.")
    endif()
    set(nvcc ${fetched}/bin/nvcc)
  endif()
  set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "The CUDA compiler" FORCE)
endfunction()

if(PARACONV_FETCH_NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  paraconv_find_or_fetch_nvcc()
endif()
if(EXISTS ${fetched}/lib64)
  list(APPEND CMAKE_BUILD_RPATH ${fetched}/lib64) # for its cuFFT, which is loaded at run time
endif()
