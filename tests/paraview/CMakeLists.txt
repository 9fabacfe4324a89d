# The filters on one rank, as a pvbatch script sees them.
include(PvbatchTest.cmake)

foreach(suite reference names)
  paraconv_add_pvbatch_test(paraview.${suite} test_${suite}.py DEVICES CPU)
endforeach()

foreach(suite cases random output errors reuse masks transfer kernel_image stress variance
              real_data sciberquest ordinary_data warnings)
  paraconv_add_pvbatch_test(paraview.${suite} test_${suite}.py)
endforeach()
