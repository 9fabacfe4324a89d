vtk_module_add_module(ParaConv::Defaults
  CLASSES vtkParaConvArrayDefaults vtkParaConvDisplayDefaults
  SOURCES Candidates.cxx ResultHints.cxx ShowChart.cxx ShowResult.cxx)
get_target_property(target ParaConv::Defaults ALIASED_TARGET)
paraconv_warnings(${target})
