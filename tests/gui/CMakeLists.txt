# What needs a display: the GUI's recorded sessions, and the pictures of the examples and the demo.
include(../paraview/PvbatchTest.cmake)
find_program(PARACONV_XVFB_RUN xvfb-run)
find_program(PARACONV_PARAVIEW paraview)
find_program(PARACONV_PVPYTHON pvpython)
find_program(PARACONV_PVSERVER pvserver)

# Adds a test that runs under Xvfb and fails on any VTK error. It is disabled without its programs.
# Without -noreset, Xvfb restarts when VTK closes a probing connection, and may refuse the next.
function(paraconv_add_display_test name)
  add_test(NAME ${name}
           COMMAND ${PARACONV_XVFB_RUN} --auto-servernum
                   "--server-args=-noreset -screen 0 1280x1024x24" ${ARGN})
  set_tests_properties(${name} PROPERTIES
    LABELS "paraview;display"
    TIMEOUT 300
    COST 100 # they go one after the other, so they start first
    RESOURCE_LOCK xvfb # two starts at once can choose the same display number
    FAIL_REGULAR_EXPRESSION "ERR\\|;critical:")
  if(NOT PARACONV_XVFB_RUN OR ARGV1 MATCHES "-NOTFOUND$")
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

foreach(session apply_then_contour panel_follows_kernel)
  paraconv_add_display_test(gui.${session} ${PARACONV_PARAVIEW} --dr
                            --test-script=${CMAKE_CURRENT_SOURCE_DIR}/${session}.xml --exit)
  set_tests_properties(gui.${session} PROPERTIES
    ENVIRONMENT "PV_PLUGIN_PATH=$<TARGET_FILE_DIR:ParaConv>")
endforeach()

# Adds a Python test file, or one class of it, that runs with support.py.
function(paraconv_add_scene_test name script)
  paraconv_add_display_test(gui.${name} ${PARACONV_PVPYTHON} --dr --no-mpi
                            ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(gui.${name} PROPERTIES
    SKIP_RETURN_CODE 77
    ENVIRONMENT "PARACONV_PLUGIN=$<TARGET_FILE:ParaConv>;${scene_environment}"
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/tests/paraview")
endfunction()

paraconv_add_scene_test(show test_show.py)
if(TARGET paraconv_qt AND PARACONV_PARAVIEW)
  add_library(cut_off MODULE cut_off.cxx)
  target_link_libraries(cut_off PRIVATE paraconv_qt)
  paraconv_warnings(cut_off)
  set(scene_environment PARACONV_PARAVIEW=${PARACONV_PARAVIEW} PARACONV_PVSERVER=${PARACONV_PVSERVER}
                        PARACONV_CUT_OFF=$<TARGET_FILE:cut_off>)
  paraconv_add_scene_test(first_apply test_first_apply.py FirstApply)
  paraconv_add_scene_test(first_apply.real_data test_first_apply.py RealData)
  paraconv_add_scene_test(first_apply.server test_first_apply.py Server)
  paraconv_add_scene_test(panel test_panel.py)
else()
  add_test(NAME gui.absent COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ParaView has no GUI here")
  set_tests_properties(gui.absent PROPERTIES SKIP_REGULAR_EXPRESSION Skipped LABELS display)
endif()

set(pictures ${CMAKE_CURRENT_BINARY_DIR}/pictures)
set(runs example.demo)
paraconv_add_display_test(example.demo ${PROJECT_SOURCE_DIR}/scripts/demo
                          --plugin $<TARGET_FILE:ParaConv> --output ${pictures})
foreach(example scale_separation masked_field denoise_contour ocean_eddies unstructured_flow
                scale_sweep dynamic_smagorinsky vessels restored_volume)
  list(APPEND runs example.${example})
  paraconv_add_display_test(example.${example} ${PARACONV_PVBATCH} --dr
                            ${PROJECT_SOURCE_DIR}/examples/${example}.py
                            --plugin $<TARGET_FILE:ParaConv> --output ${pictures}/${example}.png)
endforeach()
set_tests_properties(${runs} PROPERTIES FIXTURES_SETUP pictures)

if(PARACONV_XVFB_RUN)
  paraconv_add_pvbatch_test(example.results test_pictures.py DEVICES CPU LABELS display
                            ENVIRONMENT PARACONV_PICTURES=${pictures})
  set_tests_properties(example.results.cpu PROPERTIES FIXTURES_REQUIRED pictures)
endif()
