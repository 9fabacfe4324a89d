<!-- With no Kernel Array the filter finds one by itself. -->
<InitializationHelper class="vtkParaConvArrayDefaults" never_update="1">
  <Property name="KernelArray"/>
</InitializationHelper>
