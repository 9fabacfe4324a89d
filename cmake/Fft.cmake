# Looks for the CPU's FFT: the sources of ducc0, which scripts/fetch-fft puts into the user's cache.
option(PARACONV_CPU_FFT "Build the CPU's FFT where ducc0's sources are found" ON)
if(PARACONV_CPU_FFT AND SKBUILD AND NOT PARACONV_DUCC0_DIR)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env PYTHON=${Python_EXECUTABLE}
                          ${PROJECT_SOURCE_DIR}/scripts/fetch-fft)
endif()
if(PARACONV_CPU_FFT)
  find_path(PARACONV_DUCC0_DIR ducc0/fft/fftnd_impl.h HINTS ENV XDG_CACHE_HOME $ENV{HOME}/.cache
            PATH_SUFFIXES paraconv/fft DOC "The folder that holds ducc0/")
endif()
if(NOT PARACONV_CPU_FFT OR NOT PARACONV_DUCC0_DIR)
  message(STATUS "ParaConv: no ducc0, so the CPU sums large dense kernels directly")
  return()
endif()

enable_language(CXX)
add_library(paraconv_transform OBJECT cpu/transform.cxx)
target_include_directories(paraconv_transform PRIVATE core/include)
target_include_directories(paraconv_transform SYSTEM PRIVATE ${PARACONV_DUCC0_DIR})
set_target_properties(paraconv_transform PROPERTIES CXX_VISIBILITY_PRESET hidden CXX_EXTENSIONS OFF)
# With sanitizers or debugging information, its templates take minutes to compile.
target_compile_options(paraconv_transform PRIVATE -O3 -g0 -fno-sanitize=all)
paraconv_warnings(paraconv_transform)

# Its licence asks that binaries come with its notices.
file(GLOB_RECURSE files ${PARACONV_DUCC0_DIR}/ducc0/*)
set(holders "")
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "Copyright \\(C\\)")
  list(APPEND holders ${lines})
endforeach()
list(TRANSFORM holders REPLACE "^.*(Copyright \\(C\\))" "\\1")
list(REMOVE_DUPLICATES holders)
list(JOIN holders "\n" holders)
file(READ ${PARACONV_DUCC0_DIR}/ducc0/fft/fft.h header)
string(REGEX MATCH "All rights reserved.*SUCH DAMAGE\\." terms "${header}")
file(WRITE ${PROJECT_BINARY_DIR}/package/copyright-ducc0
     "libparaconv contains the FFT of ducc0.\n\n${holders}\n\n${terms}\n")
install(FILES ${PROJECT_BINARY_DIR}/package/copyright-ducc0 TYPE DOC)
