# Registers Python tests that run under pvbatch with support.py.
include_guard(GLOBAL)

find_program(PARACONV_PVBATCH pvbatch REQUIRED)

# paraconv_add_pvbatch_test(NAME SCRIPT [DEVICES CPU GPU] [TIMEOUT seconds] [LABELS ...]
#                           [LAUNCHER mpiexec ...] [PVBATCH_ARGS ...] [ARGS ...] [ENVIRONMENT ...])
# Adds NAME.cpu and NAME.gpu, or one test for each of DEVICES.
function(paraconv_add_pvbatch_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "TIMEOUT"
                        "DEVICES;LABELS;LAUNCHER;PVBATCH_ARGS;ARGS;ENVIRONMENT")
  if(NOT arg_DEVICES)
    set(arg_DEVICES CPU GPU)
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 600)
  endif()
  cmake_path(ABSOLUTE_PATH script)
  foreach(device IN LISTS arg_DEVICES)
    string(TOLOWER ${device} suffix)
    add_test(NAME ${name}.${suffix}
             COMMAND ${arg_LAUNCHER} ${PARACONV_PVBATCH} --dr ${arg_PVBATCH_ARGS} ${script}
                     --device ${device} ${arg_ARGS})
    set_tests_properties(${name}.${suffix} PROPERTIES ${skip_without_fft}
      SKIP_RETURN_CODE 77
      TIMEOUT ${arg_TIMEOUT}
      LABELS "paraview;${suffix};${arg_LABELS}"
      ENVIRONMENT "PARACONV_PLUGIN=$<TARGET_FILE:ParaConv>;${arg_ENVIRONMENT}"
      ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  endforeach()
endfunction()
