# The filters on several ranks, against their serial results.
include(../paraview/PvbatchTest.cmake)
set(path "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
set(no_gpu CUDA_VISIBLE_DEVICES=-1)
paraconv_add_pvbatch_test(mpi.1 test_ranks.py DEVICES CPU LABELS mpi ENVIRONMENT ${path} ${no_gpu})

find_program(PARACONV_PVPYTHON pvpython)
find_program(PARACONV_PVSERVER pvserver)
if(NOT TARGET paraconv_vtk_mpi OR NOT PARACONV_MPIEXEC)
  add_test(NAME mpi.absent COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ParaView has no MPI here")
  set_tests_properties(mpi.absent PROPERTIES SKIP_REGULAR_EXPRESSION Skipped LABELS "mpi;cpu")
  return()
endif()

set(environment ${path} ${mpi_environment})

function(paraconv_add_ranks_test ranks device)
  set(common DEVICES ${device} LABELS mpi TIMEOUT 400 LAUNCHER ${PARACONV_MPIEXEC} -n ${ranks}
             ENVIRONMENT ${environment} ${ARGN})
  paraconv_add_pvbatch_test(mpi.${ranks} test_ranks.py ${common})
  paraconv_add_pvbatch_test(mpi.${ranks}.sym test_ranks.py PVBATCH_ARGS --sym ${common})
  string(TOLOWER ${device} suffix)
  set_tests_properties(mpi.${ranks}.${suffix} mpi.${ranks}.sym.${suffix}
                       PROPERTIES PROCESSORS ${ranks})
endfunction()

foreach(ranks 2 3 4 7)
  paraconv_add_ranks_test(${ranks} CPU ${no_gpu})
endforeach()
paraconv_add_ranks_test(4 GPU)

block()
  set(PARACONV_PVBATCH ${PARACONV_PVPYTHON})
  set(server "${PARACONV_MPIEXEC} -n 3 ${PARACONV_PVSERVER} --dr")
  paraconv_add_pvbatch_test(mpi.server test_server.py PVBATCH_ARGS --no-mpi LABELS mpi TIMEOUT 200
                            ENVIRONMENT ${environment} "PARACONV_SERVER_COMMAND=${server}")
endblock()

# Exchanges a message of `bytes`, with MPI's non-blocking calls or as a build without them does.
function(paraconv_add_message_test name non_blocking bytes)
  add_executable(${name} messages.cxx "${PROJECT_SOURCE_DIR}/filters/blocks/Ranks.cxx")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/filters")
  target_compile_definitions(${name} PRIVATE VTK_MODULE_ENABLE_VTK_ParallelMPI=${non_blocking})
  target_link_libraries(${name} PRIVATE paraconv paraconv_vtk_mpi)
  set_target_properties(${name} PROPERTIES CXX_EXTENSIONS OFF)
  paraconv_warnings(${name})
  add_test(NAME mpi.${name} COMMAND ${PARACONV_MPIEXEC} -n 2 $<TARGET_FILE:${name}> ${bytes})
  set_tests_properties(mpi.${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS "mpi;cpu" ENVIRONMENT "${environment}")
endfunction()
paraconv_add_message_test(long_message 1 2147495993) # past 2 GiB, the most that MPI can count
paraconv_add_message_test(blocking_message 0 5000000)
