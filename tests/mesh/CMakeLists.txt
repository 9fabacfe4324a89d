# paraconv_mesh.h against a plain sum. Threads stand for ranks, so this needs no MPI.
add_executable(mesh_tests cloud.c crowd.c plain_sum.c test_accuracy.c test_partitions.c test_refusals.c)
set_source_files_properties(plain_sum.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")
target_link_libraries(mesh_tests PRIVATE core_test_support paraconv)
paraconv_warnings(mesh_tests)
foreach(group IN ITEMS accuracy partitions refusals)
  paraconv_add_core_test(mesh.${group} mesh_tests DEVICES cpu gpu GROUPS ${group})
endforeach()
