# The Python package, with PyPI's NumPy, SciPy, Dask, xarray, VTK and mpi4py.
set(python ${CMAKE_CURRENT_SOURCE_DIR}/run)
set(pytest ${python} -m pytest -q -p no:cacheprovider)
add_test(NAME python.packages COMMAND ${python} -c "import pytest")
set_tests_properties(python.packages PROPERTIES FIXTURES_SETUP python LABELS "python;cpu")

set(tests "")
foreach(suite operations ndimage dask labels algorithms)
  add_test(NAME python.${suite} COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  list(APPEND tests python.${suite})
endforeach()
add_test(NAME python.scipy COMMAND ${pytest} -p scipy_suite --pyargs scipy.ndimage.tests.test_filters)
add_test(NAME python.example COMMAND ${python} ${PROJECT_SOURCE_DIR}/examples/python/smooth_numpy.py)
add_test(NAME python.devices COMMAND ${pytest} -rs ${CMAKE_CURRENT_SOURCE_DIR}/test_devices.py)
if(TARGET paraconv_mpi AND PARACONV_MPIEXEC)
  add_test(NAME python.ranks COMMAND ${PARACONV_MPIEXEC} -n 3 ${python} ${CMAKE_CURRENT_SOURCE_DIR}/ranks.py)
  list(APPEND tests python.ranks)
endif()
set_tests_properties(${tests} python.scipy python.example python.devices PROPERTIES ${skip_without_fft}
  FIXTURES_REQUIRED python TIMEOUT 300 LABELS "python;cpu"
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR};${mpi_environment}")
set_tests_properties(python.devices PROPERTIES LABELS "python;gpu" SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
