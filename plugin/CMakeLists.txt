# Builds the ParaView plugin, or with plain VTK just the module that it wraps.
set(BUILD_SHARED_LIBS ON)
set(CMAKE_CXX_EXTENSIONS OFF) # puts the standard on the command line, for clang-tidy
include(DebianPython.cmake)
find_package(ParaView 5.11 QUIET)
if(ParaView_FOUND)
  message(STATUS "ParaConv: building the plugin for ParaView ${ParaView_VERSION}")
  paraview_plugin_scan(
    PLUGIN_FILES "${CMAKE_CURRENT_SOURCE_DIR}/ParaConv/paraview.plugin"
    PROVIDES_PLUGINS plugins
    ENABLE_BY_DEFAULT ON
    HIDE_PLUGINS_FROM_CACHE ON)
  paraview_plugin_build(
    PLUGINS ${plugins}
    HEADERS_DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/paraconv"
    LIBRARY_SUBDIRECTORY "paraview-${ParaView_VERSION_MAJOR}.${ParaView_VERSION_MINOR}/plugins")
  # Imported targets are seen only in this directory, and the tests need these two.
  if(TARGET VTK::ParallelMPI)
    add_library(paraconv_vtk_mpi INTERFACE)
    target_link_libraries(paraconv_vtk_mpi INTERFACE VTK::ParallelMPI)
  endif()
  if(PARAVIEW_USE_QT)
    add_library(paraconv_qt INTERFACE)
    target_link_libraries(paraconv_qt INTERFACE ParaView::pqCore)
  endif()
  return()
endif()

find_package(VTK 9.1 QUIET
  COMPONENTS CommonDataModel CommonExecutionModel CommonMisc ParallelCore
  OPTIONAL_COMPONENTS ParallelMPI)
if(NOT VTK_FOUND)
  message(STATUS "ParaConv: neither ParaView nor VTK found, so only the C library is built")
  return()
endif()
message(STATUS "ParaConv: no ParaView found; building the module for VTK ${VTK_VERSION}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN")
vtk_module_scan(
  MODULE_FILES "${PROJECT_SOURCE_DIR}/filters/vtk.module"
  REQUEST_MODULES ParaConv::Filters
  PROVIDES_MODULES modules
  HIDE_MODULES_FROM_CACHE ON)
vtk_module_build(
  MODULES ${modules}
  INSTALL_EXPORT ParaConvFilters
  HEADERS_DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/paraconv"
  CMAKE_DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/ParaConv")
