<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ConvolutionWithKernelImage" label="Convolution With Kernel Image"
                 class="vtkParaConvKernelImageConvolution">
      <Documentation short_help="Convolve arrays with weights from a second image."
                     long_help="Convolve arrays with weights from a second image.">
        Convolves point and cell arrays with the values of a second image, such as a measured point-
        spread function. Its centre is its middle sample.
      </Documentation>
      @input@
      @kernel_input@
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
        <Property name="ResampleKernel"/>
      </PropertyGroup>
      @boundaries@
      @missing_values@
      @results@
      @device@
      <Hints>
        @filter_hints@
        @array_hints@
        @kernel_hints@
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
