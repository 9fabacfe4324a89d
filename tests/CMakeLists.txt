find_package(Threads REQUIRED)
find_program(PARACONV_MPIEXEC mpiexec)
# Open MPI 4 and 5 must be told that more ranks than cores, and root in a container, are meant.
set(mpi_environment
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)

# A build without the CPU's FFT has no Spectral Cutoff there.
if(NOT TARGET paraconv_transform)
  set(skip_without_fft SKIP_REGULAR_EXPRESSION "Spectral Cutoff needs an FFT")
endif()

add_subdirectory(core)
add_subdirectory(exchange)
add_subdirectory(mesh)
add_subdirectory(engine)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(c_api)
add_subdirectory(collective)
add_subdirectory(install)
# An interpreter cannot load a library that was built with sanitizers.
if(TARGET paraconv_python AND NOT PARACONV_SANITIZE)
  add_subdirectory(python)
endif()

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
         -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
set_tests_properties(layers PROPERTIES LABELS cpu)

if(TARGET ParaConv)
  add_subdirectory(paraview)
  add_subdirectory(mpi)
  add_subdirectory(state)
  add_subdirectory(gui)
  add_subdirectory(docs)
endif()
add_subdirectory(release)
