# The VTK module. It needs no ParaView, and uses MPI where VTK has it.
file(GLOB classes CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} algorithms/vtk*.cxx)
file(GLOB internals CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cxx)
list(REMOVE_ITEM internals ${classes})
list(TRANSFORM classes REPLACE "\\.cxx$" "")

vtk_module_add_module(ParaConv::Filters CLASSES ${classes} SOURCES ${internals})
vtk_module_link(ParaConv::Filters PRIVATE $<BUILD_INTERFACE:paraconv>)
vtk_module_include(ParaConv::Filters
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/algorithms>
  PRIVATE ${PROJECT_SOURCE_DIR}/core) # for base/box.h, box_tree.h and pages.h alone

get_target_property(target ParaConv::Filters ALIASED_TARGET)
paraconv_warnings(${target})
set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden)
# Output arrays call back into the library when they are freed, so it must never be unloaded.
target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
