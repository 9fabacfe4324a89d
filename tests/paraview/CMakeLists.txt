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

# Where ParaView has no MPI, mpi.absent reports the skip.
if(TARGET paraconv_vtk_mpi AND PARACONV_MPIEXEC)
  paraconv_add_pvbatch_test(paraview.symmetric_defaults test_symmetric_defaults.py DEVICES CPU
    LABELS mpi TIMEOUT 200 LAUNCHER ${PARACONV_MPIEXEC} -n 3 PVBATCH_ARGS --sym
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/mpi ${mpi_environment})
endif()
