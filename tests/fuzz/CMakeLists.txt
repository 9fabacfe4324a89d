# ctest drives the fuzz target with seeded mutations; scripts/fuzz drives it with libFuzzer.
add_executable(fuzz_weights seeded_driver.c weights_target.c)
target_link_libraries(fuzz_weights PRIVATE core_test_support paraconv)
paraconv_warnings(fuzz_weights)
paraconv_add_core_test(fuzz fuzz_weights DEVICES cpu)
