include("${PROJECT_SOURCE_DIR}/xml/Splice.cmake")
paraconv_splice_proxies("${CMAKE_CURRENT_BINARY_DIR}" proxy_files)

paraview_add_plugin(ParaConv
  VERSION "${PROJECT_VERSION}"
  REQUIRED_ON_SERVER
  REQUIRED_ON_CLIENT
  MODULES ParaConv::Filters ParaConv::Defaults
  MODULE_FILES "${PROJECT_SOURCE_DIR}/filters/vtk.module"
               "${CMAKE_CURRENT_SOURCE_DIR}/defaults/vtk.module"
  SERVER_MANAGER_XML ${proxy_files})
