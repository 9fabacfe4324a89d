# Python trace, and state files both new and kept from earlier versions.
include(../paraview/PvbatchTest.cmake)
paraconv_add_pvbatch_test(paraview.state test_state.py DEVICES CPU)
