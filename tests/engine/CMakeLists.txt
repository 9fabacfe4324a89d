# The engine's pure functions, which decide what a GPU does and need none to be tested.
add_executable(engine_tests test_launch_geometry.c test_method.c test_row_sums.c)
target_include_directories(engine_tests PRIVATE ../../cuda)
if(NOT PARACONV_HAS_CUDA)
  target_sources(engine_tests PRIVATE ../../cuda/launch_geometry.c)
endif()
target_link_libraries(engine_tests PRIVATE core_test_support paraconv_internal)
paraconv_warnings(engine_tests)
paraconv_add_core_test(engine engine_tests DEVICES cpu GROUPS launch method rows)
