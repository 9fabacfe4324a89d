# The VTK module. It needs no ParaView, and uses MPI where VTK has it.
set(internals
  Announcement ArrayViews Block Halo Lattice LatticeUpdate Layout Operands OutputPool Pipeline
  Process Ranks Recipe Report Reshaper Results Selection Update)
list(TRANSFORM internals APPEND .cxx OUTPUT_VARIABLE internal_sources)

vtk_module_add_module(ParaConv::Filters
  CLASSES
    vtkParaConvConvolution
    vtkParaConvFilter
    vtkParaConvKernelFilter
    vtkParaConvKernelImageConvolution
    vtkParaConvSubfilterStress
    vtkSQImageGhosts
    vtkSQKernelConvolution
  SOURCES ${internal_sources})
vtk_module_link(ParaConv::Filters PRIVATE $<BUILD_INTERFACE:paraconv>)

get_target_property(target ParaConv::Filters ALIASED_TARGET)
paraconv_warnings(${target})
set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden)
# Output arrays call back into the library when they are freed, so it must never be unloaded.
target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
