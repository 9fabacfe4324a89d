# The manual's own code blocks, run as they stand.
include(../paraview/PvbatchTest.cmake)
paraconv_add_pvbatch_test(docs.opening_data test_opening_data.py DEVICES CPU)
