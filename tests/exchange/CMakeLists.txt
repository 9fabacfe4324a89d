# The geometry of distributed runs, on simulated ranks and hosts.
add_executable(exchange_tests test_copy.c test_hosts.c test_transfers.c)
target_link_libraries(exchange_tests PRIVATE core_test_support paraconv)
paraconv_warnings(exchange_tests)
paraconv_add_core_test(exchange exchange_tests DEVICES cpu)
