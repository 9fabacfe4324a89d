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
