# The MPI transport, in a library of its own so that libparaconv needs no MPI.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "ParaConv: no MPI was found, so libparaconv_mpi is not built")
  return()
endif()

add_library(paraconv_mpi SHARED transport.c)
add_library(ParaConv::paraconv_mpi ALIAS paraconv_mpi)
target_include_directories(paraconv_mpi PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(paraconv_mpi PUBLIC paraconv MPI::MPI_C)
set_target_properties(paraconv_mpi PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
paraconv_warnings(paraconv_mpi)
