<!-- The arrays, and the image that holds the weights. -->
<InputProperty name="KernelImage" label="Kernel Image" command="SetInputConnection" port_index="1">
  <ProxyGroupDomain name="groups">
    <Group name="sources"/>
    <Group name="filters"/>
  </ProxyGroupDomain>
  <DataTypeDomain name="input_type" composite_data_supported="0">
    <DataType value="vtkImageData"/>
    <DataType value="vtkRectilinearGrid"/>
    <DataType value="vtkStructuredGrid"/>
  </DataTypeDomain>
  <InputArrayDomain name="kernel_scalars" attribute_type="any" number_of_components="1" optional="1"/>
  <Documentation>
    The image whose values are the weights, along x, y and z.
  </Documentation>
</InputProperty>
@array_selection@
<StringVectorProperty name="KernelArray" label="Kernel Array"
                      command="SelectArray" number_of_elements="5"
                      default_values="0;0;0;0;"
                      default_values_delimiter=";" element_types="0 0 0 0 2">
  <ArrayListDomain name="array_list" input_domain_name="kernel_scalars" attribute_type="Scalars">
    <RequiredProperties>
      <Property name="KernelImage" function="Input"/>
    </RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    The point or cell array of the kernel image that holds the weights.
  </Documentation>
</StringVectorProperty>
<IntVectorProperty name="ResampleKernel" label="Resample Kernel"
                   command="SetResampleKernel" number_of_elements="1"
                   default_values="0">
  <BooleanDomain name="bool"/>
  <Documentation>
    Bring the kernel image to the input's spacing, keeping its sum. Otherwise one of its samples
    is one of the input's.
  </Documentation>
</IntVectorProperty>
