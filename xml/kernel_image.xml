<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ConvolutionWithKernelImage" label="Convolution With Kernel Image"
                 class="vtkParaConvKernelImageConvolution">
      <Documentation short_help="Convolve arrays with weights from a second image."
                     long_help="Convolve arrays with weights from a second image.">
        Convolves point and cell arrays with the values of a second image, such as a measured point-
        spread function. One sample of that image is one tap: its spacing is not used, and its
        centre is its middle sample.
      </Documentation>
      @input@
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
      <IntVectorProperty name="NormalizeKernel" label="Normalize Kernel"
                         command="SetNormalizeKernel" number_of_elements="1"
                         default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Divide the image's values by their sum, so that a constant field stays as it is. A zero
          sum is refused.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Kernel">
        <Property name="KernelArray"/>
        <Property name="NormalizeKernel"/>
      </PropertyGroup>
      @boundaries@
      @missing_values@
      @results@
      @device@
      <Hints>
        @filter_hints@
        @array_hints@
        <!-- With no Kernel Array the filter finds one by itself. -->
        <InitializationHelper class="vtkParaConvArrayDefaults" never_update="1">
          <Property name="KernelArray"/>
        </InitializationHelper>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
