# Builds and runs the examples of the C interface.
set(examples ${PROJECT_SOURCE_DIR}/examples/c_api)
add_subdirectory(${examples} c_api)

paraconv_warnings(smooth)
add_test(NAME c_api.smooth COMMAND smooth)
set_tests_properties(c_api.smooth PROPERTIES PASS_REGULAR_EXPRESSION "impulse: 1 -2 " LABELS cpu)

if(TARGET opengl_buffer)
  paraconv_warnings(opengl_buffer)
  add_test(NAME c_api.opengl_buffer COMMAND opengl_buffer)
  set_tests_properties(c_api.opengl_buffer PROPERTIES SKIP_RETURN_CODE 77 LABELS "gpu;opengl")
endif()

function(paraconv_has_scipy result python)
  execute_process(COMMAND ${python} -c "import scipy" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# An interpreter cannot load a library that was built with sanitizers.
find_program(PARACONV_PYTHON python3 HINTS /usr/bin VALIDATOR paraconv_has_scipy)
if(PARACONV_PYTHON AND NOT PARACONV_SANITIZE)
  add_test(NAME c_api.numpy COMMAND ${PARACONV_PYTHON} -B ${examples}/smooth_numpy.py)
  add_test(NAME c_api.cupy COMMAND ${PARACONV_PYTHON} -B ${examples}/smooth_cupy.py)
  set_tests_properties(c_api.numpy c_api.cupy PROPERTIES
    ENVIRONMENT PARACONV_LIBRARY=$<TARGET_FILE:paraconv> SKIP_RETURN_CODE 77 LABELS cpu)
  set_tests_properties(c_api.cupy PROPERTIES LABELS "gpu;cupy")
endif()
