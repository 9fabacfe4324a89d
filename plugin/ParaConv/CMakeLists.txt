include("${PROJECT_SOURCE_DIR}/xml/Splice.cmake")
paraconv_splice_proxies("${CMAKE_CURRENT_BINARY_DIR}" proxy_files)

set(panel_interfaces "")
set(panel_sources "")
if(PARAVIEW_USE_QT)
  foreach(decorator ParaConvFitPanel ParaConvSizeNote)
    paraview_plugin_add_property_widget(KIND WIDGET_DECORATOR TYPE ${decorator}
      CLASS_NAME pq${decorator} INTERFACES interfaces SOURCES sources)
    list(APPEND panel_interfaces ${interfaces})
    list(APPEND panel_sources ${sources} panel/pq${decorator}.cxx panel/pq${decorator}.h)
    set_source_files_properties(panel/pq${decorator}.cxx PROPERTIES
                                COMPILE_OPTIONS "-Wall;-Wextra;-Wshadow")
  endforeach()
  paraview_plugin_add_auto_start(CLASS_NAME pqParaConvMeshDefaults STARTUP onStartup
    SHUTDOWN onShutdown INTERFACES interfaces SOURCES sources)
  list(APPEND panel_interfaces ${interfaces})
  list(APPEND panel_sources ${sources} panel/pqParaConvMeshDefaults.cxx panel/pqParaConvMeshDefaults.h)
endif()

paraview_add_plugin(ParaConv
  VERSION "${PROJECT_VERSION}"
  REQUIRED_ON_SERVER
  REQUIRED_ON_CLIENT
  MODULES ParaConv::Filters ParaConv::Defaults
  MODULE_FILES "${PROJECT_SOURCE_DIR}/filters/vtk.module"
               "${CMAKE_CURRENT_SOURCE_DIR}/defaults/vtk.module"
  SERVER_MANAGER_XML ${proxy_files}
  UI_INTERFACES ${panel_interfaces}
  SOURCES ${panel_sources})
target_include_directories(ParaConv PRIVATE panel ${PROJECT_SOURCE_DIR}/filters) # for Spacing.h
