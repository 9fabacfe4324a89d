# What was written against the release keeps working: its C suite, built against its own header,
# and its state files and scripts. All are taken from the git history, unchanged.
set(release_commit 3d3d2fa)
set(release ${CMAKE_CURRENT_BINARY_DIR}/${release_commit})
find_package(Git QUIET)
find_program(PARACONV_PYTHON3 python3)
if(Git_FOUND AND NOT EXISTS ${release})
  execute_process(COMMAND ${GIT_EXECUTABLE} archive --output ${release}.tar ${release_commit}
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    file(ARCHIVE_EXTRACT INPUT ${release}.tar DESTINATION ${release})
  endif()
  file(REMOVE ${release}.tar)
endif()
if(NOT EXISTS ${release} OR NOT PARACONV_PYTHON3)
  add_test(NAME release.absent COMMAND ${CMAKE_COMMAND} -E echo
           "Skipped: this needs Python, and commit ${release_commit} in the git history")
  set_tests_properties(release.absent PROPERTIES SKIP_REGULAR_EXPRESSION Skipped LABELS "release;cpu")
  return()
endif()

set(suite ${release}/tests/core)
file(GLOB sources ${suite}/test_*.c ${suite}/reference/*.c ${suite}/support/*.c
                  ${release}/tests/exchange/*.c)
list(FILTER sources EXCLUDE REGEX "/device_[a-z]+.c$")
add_executable(release_tests ${sources} hashes.c corrected.c)
target_include_directories(release_tests PRIVATE ${suite}/support ${suite}/reference
                           ${release}/core/include)
target_compile_definitions(release_tests PRIVATE _GNU_SOURCE)
# By its file, so that today's headers stay out.
target_link_libraries(release_tests PRIVATE $<TARGET_FILE:paraconv> Threads::Threads m)
add_dependencies(release_tests paraconv)
set_target_properties(release_tests PROPERTIES BUILD_RPATH $<TARGET_FILE_DIR:paraconv>)
foreach(call IN ITEMS paraconv_context_create paraconv_context_configure paraconv_execute buffer_take
                      register_test run_case try_problem run_problem least_memory_limit)
  target_link_options(release_tests PRIVATE LINKER:--wrap=${call})
endforeach()
if(PARACONV_HAS_CUDA)
  target_sources(release_tests PRIVATE ${suite}/support/device_cuda.c)
  target_link_libraries(release_tests PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  target_sources(release_tests PRIVATE ${suite}/support/device_none.c)
endif()

foreach(device IN ITEMS cpu gpu)
  set(found ${CMAKE_CURRENT_BINARY_DIR}/${device}.txt)
  set(run ${PARACONV_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/suite.py)
  add_test(NAME release.suite.${device} COMMAND ${run} run $<TARGET_FILE:release_tests> ${device} ${found})
  add_test(NAME release.bits.${device}
           COMMAND ${run} compare ${found} ${CMAKE_CURRENT_SOURCE_DIR}/hashes_${device}.txt)
  set_tests_properties(release.suite.${device} release.bits.${device} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "release;${device}")
  set_tests_properties(release.suite.${device} PROPERTIES FIXTURES_SETUP hashes_${device})
  set_tests_properties(release.bits.${device} PROPERTIES FIXTURES_REQUIRED hashes_${device})
endforeach()

if(NOT PARACONV_SANITIZE)
  add_test(NAME release.numpy COMMAND ${PROJECT_SOURCE_DIR}/tests/python/run ${release}/examples/c_api/smooth_numpy.py)
  set_tests_properties(release.numpy PROPERTIES FIXTURES_REQUIRED python
    ENVIRONMENT PARACONV_LIBRARY=$<TARGET_FILE:paraconv> LABELS "release;cpu")
endif()

if(NOT TARGET ParaConv)
  return()
endif()
paraconv_add_pvbatch_test(release.state state.py DEVICES CPU LABELS release)
set_tests_properties(release.state.cpu PROPERTIES
  ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${release}/tests/paraview)
set(options --plugin $<TARGET_FILE:ParaConv> --output ${CMAKE_CURRENT_BINARY_DIR}/pictures)
paraconv_add_display_test(release.demo ${release}/scripts/demo ${options})
foreach(example scale_separation masked_field denoise_contour)
  paraconv_add_display_test(release.${example} ${PARACONV_PVBATCH} --dr
                            ${release}/examples/${example}.py ${options}/${example}.png)
endforeach()
