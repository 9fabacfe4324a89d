# Tests that make the library's allocations and CUDA calls fail.
set(library ${CMAKE_CURRENT_BINARY_DIR}/libparaconv_seam.a)
set(header ${CMAKE_CURRENT_BINARY_DIR}/cuda_calls.inc)
add_custom_command(OUTPUT ${library} ${header}
  COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:paraconv_internal> -DCOPY=${library}
          -DHEADER=${header} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/make_seam.cmake
  DEPENDS paraconv_internal make_seam.cmake)

add_executable(core_faults seam.c seam_host.c seam_cuda.c seam_machine.c trial.c
               test_host_faults.c test_cuda_faults.c test_shares.c ${header})
target_include_directories(core_faults PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The original comes second: it brings its dependencies, and the linker takes nothing from it.
target_link_libraries(core_faults PRIVATE core_test_support ${library} paraconv_internal
                      ${CMAKE_DL_LIBS})
paraconv_warnings(core_faults)
paraconv_add_core_test(host_faults core_faults DEVICES cpu gpu GROUPS host)
paraconv_add_core_test(cuda_faults core_faults DEVICES gpu GROUPS cuda)
paraconv_add_core_test(shares core_faults DEVICES cpu GROUPS shares)
if(PARACONV_HAS_CUDA)
  paraconv_add_core_test(uuids core_faults DEVICES cpu GROUPS uuids)
endif()
