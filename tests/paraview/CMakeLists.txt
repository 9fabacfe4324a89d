# The filters on one rank, as a pvbatch script sees them.
include(PvbatchTest.cmake)

foreach(suite reference names defaults)
  paraconv_add_pvbatch_test(paraview.${suite} test_${suite}.py DEVICES CPU)
endforeach()

foreach(suite cases random output errors reuse masks transfer kernel_image stress variance
              real_data sciberquest ordinary_data warnings ranges many meshes globe
              cutoff sweep two_fields derivatives slopes deconvolution)
  paraconv_add_pvbatch_test(paraview.${suite} test_${suite}.py)
endforeach()

if(TARGET paraconv_python)
  set(package ${PROJECT_BINARY_DIR}/python)
  paraconv_add_pvbatch_test(paraview.python_plugin test_python_plugin.py LABELS python
                            ENVIRONMENT PYTHONPATH=${package})
  # The same suites through the Python plugin's proxies. Others pin the compiled one's messages.
  set(other PARACONV_PLUGIN=${package}/paraconv/plugin/ParaConv.py)
  foreach(suite cases variance sciberquest slopes)
    paraconv_add_pvbatch_test(paraview.python_plugin.${suite} test_${suite}.py DEVICES CPU
                              LABELS python ENVIRONMENT ${other})
  endforeach()
  paraconv_add_pvbatch_test(paraview.python_plugin.state ../state/test_state.py DEVICES CPU
                            LABELS python ENVIRONMENT ${other})
  paraconv_add_pvbatch_test(paraview.python_plugin.proxies test_python_proxies.py DEVICES CPU
                            LABELS python ENVIRONMENT ${other})
  if(TARGET paraconv_vtk_mpi AND PARACONV_MPIEXEC)
    paraconv_add_pvbatch_test(paraview.python_plugin.ranks test_python_proxies.py DEVICES CPU
      LABELS python mpi TIMEOUT 100 LAUNCHER ${PARACONV_MPIEXEC} -n 2 ARGS Ranks
      ENVIRONMENT ${other} ${mpi_environment})
  endif()
endif()

# Where ParaView has no MPI, mpi.absent reports the skip.
if(TARGET paraconv_vtk_mpi AND PARACONV_MPIEXEC)
  paraconv_add_pvbatch_test(paraview.symmetric_defaults test_symmetric_defaults.py DEVICES CPU
    LABELS mpi TIMEOUT 200 LAUNCHER ${PARACONV_MPIEXEC} -n 3 PVBATCH_ARGS --sym
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/mpi ${mpi_environment})
endif()
