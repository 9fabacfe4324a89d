# The Python package. It is laid out in build/python, or with SKBUILD installed for a wheel.
function(paraconv_can_describe result python)
  execute_process(COMMAND ${python} -c "import pycparser" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(Python_EXECUTABLE python3 HINTS /usr/bin VALIDATOR paraconv_can_describe)
if(NOT Python_EXECUTABLE)
  message(STATUS "ParaConv: no Python with pycparser was found, so the package is not built")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/paraconv)
set(headers paraconv.h paraconv_exchange.h paraconv_mesh.h)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/core/include/)
list(APPEND headers ${PROJECT_SOURCE_DIR}/mpi/include/paraconv_mpi.h)
set(describe ${CMAKE_CURRENT_SOURCE_DIR}/describe_interface.py)
add_custom_command(OUTPUT ${package}/interface.json DEPENDS ${describe} ${headers}
  COMMAND ${Python_EXECUTABLE} ${describe} ${CMAKE_C_COMPILER} ${package}/interface.json ${headers})
add_custom_target(paraconv_python ALL DEPENDS ${package}/interface.json)

include(${PROJECT_SOURCE_DIR}/xml/Splice.cmake)
paraconv_splice_proxies(${package}/plugin/xml proxy_files)

set(libraries paraconv)
if(TARGET paraconv_mpi)
  list(APPEND libraries paraconv_mpi)
endif()
add_dependencies(paraconv_python ${libraries})

if(SKBUILD)
  # A wheel holds no links, so the files go by their plain names. The extra's cuFFT lies beside it.
  foreach(property VERSION SOVERSION)
    set_property(TARGET ${libraries} PROPERTY ${property})
  endforeach()
  set_property(TARGET paraconv PROPERTY INSTALL_RPATH
               $ORIGIN/../nvidia/cufft/lib $ORIGIN/../nvidia/cu13/lib)
  install(TARGETS ${libraries} DESTINATION paraconv COMPONENT python)
  install(DIRECTORY ${package} DESTINATION . COMPONENT python)
  install(FILES ${PROJECT_BINARY_DIR}/package/copyright-ducc0 DESTINATION paraconv COMPONENT python OPTIONAL)
  return()
endif()

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/paraconv
     paraconv/*.py paraconv/py.typed)
foreach(file IN LISTS files)
  configure_file(paraconv/${file} ${package}/${file} COPYONLY)
endforeach()
foreach(library IN LISTS libraries)
  file(CREATE_LINK ../../lib/lib${library}.so ${package}/lib${library}.so SYMBOLIC)
endforeach()
