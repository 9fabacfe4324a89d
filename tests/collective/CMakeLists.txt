# libparaconv_mpi on 1 to 4 ranks, and its example.
if(NOT TARGET paraconv_mpi OR NOT PARACONV_MPIEXEC)
  add_test(NAME collective.absent COMMAND ${CMAKE_COMMAND} -E echo "Skipped: there is no MPI here")
  set_tests_properties(collective.absent PROPERTIES SKIP_REGULAR_EXPRESSION Skipped LABELS "mpi;cpu")
  return()
endif()

add_executable(collective_tests test_collective.c)
target_link_libraries(collective_tests PRIVATE core_test_support paraconv_mpi)
paraconv_warnings(collective_tests)
paraconv_warnings(smooth_mpi)

foreach(ranks RANGE 1 4)
  set(launch ${PARACONV_MPIEXEC} -n ${ranks})
  foreach(device IN ITEMS cpu gpu)
    add_test(NAME collective.${ranks}.${device} COMMAND ${launch} $<TARGET_FILE:collective_tests> ${device})
    set_tests_properties(collective.${ranks}.${device} PROPERTIES ${skip_without_fft}
      SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS "mpi;${device}" ENVIRONMENT "${mpi_environment}")
  endforeach()
  add_test(NAME collective.${ranks}.example COMMAND ${launch} $<TARGET_FILE:smooth_mpi>)
  set_tests_properties(collective.${ranks}.example PROPERTIES
    PASS_REGULAR_EXPRESSION "wave: 0\\.735" TIMEOUT 60 LABELS "mpi;cpu" ENVIRONMENT "${mpi_environment}")
endforeach()
