# The C suite. It knows only paraconv.h, and takes the back end as its first argument.

file(GLOB reference CONFIGURE_DEPENDS reference/*.c)
# The direct sums are most of the suite's time, and none of the product.
set_source_files_properties(${reference} PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")
add_library(core_test_support OBJECT ${reference}
  support/buffer.c support/case.c support/grid.c support/main.c support/problem.c
  support/random_kernel.c support/random_problem.c support/run.c)
target_include_directories(core_test_support PUBLIC support reference ../../core/include)
target_compile_definitions(core_test_support PUBLIC _GNU_SOURCE)
target_link_libraries(core_test_support PUBLIC Threads::Threads m)
paraconv_warnings(core_test_support)
if(PARACONV_HAS_CUDA)
  target_sources(core_test_support PRIVATE support/device_cuda.c)
  target_link_libraries(core_test_support PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  target_sources(core_test_support PRIVATE support/device_none.c)
endif()

# Adds the test core.NAME.DEVICE for each device, which runs the named groups of a program.
function(paraconv_add_core_test name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "DEVICES;GROUPS;ENVIRONMENT")
  foreach(device IN LISTS arg_DEVICES)
    add_test(NAME core.${name}.${device} COMMAND ${program} ${device} ${arg_GROUPS})
    set_tests_properties(core.${name}.${device} PROPERTIES ${skip_without_fft}
      SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "core;${device}" ENVIRONMENT "${arg_ENVIRONMENT}")
  endforeach()
endfunction()

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
add_executable(core_tests ${tests})
target_link_libraries(core_tests PRIVATE core_test_support paraconv)
paraconv_warnings(core_tests)

foreach(group IN ITEMS sums missing world stress variance tiles properties means wide load passes
                       marches ranges scales imaging)
  paraconv_add_core_test(${group} core_tests DEVICES cpu gpu GROUPS ${group})
endforeach()
paraconv_add_core_test(known core_tests DEVICES cpu gpu GROUPS known kept names refusals)
paraconv_add_core_test(text core_tests DEVICES cpu GROUPS text)
paraconv_add_core_test(no_gpu core_tests DEVICES cpu GROUPS no_gpu
                       ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

add_test(NAME core.locale.compile COMMAND localedef -i de_DE -f UTF-8 ./de_DE.UTF-8)
paraconv_add_core_test(locale core_tests DEVICES cpu GROUPS locale
                       ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(core.locale.compile PROPERTIES FIXTURES_SETUP locale LABELS "core;cpu")
set_tests_properties(core.locale.cpu PROPERTIES FIXTURES_REQUIRED locale)
