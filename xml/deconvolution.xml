<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="Deconvolution" label="Deconvolution" class="vtkParaConvDeconvolution">
      <Documentation short_help="Undo the blur of a point-spread function."
                     long_help="Undo the blur of a point-spread function.">
        Restores point and cell arrays by Richardson-Lucy iterations with the normalized kernel
        image. For an array f it gives f_deconvolved, and in the field data f_change, the mean
        change in each iteration over the mean of f.
      </Documentation>
      @input@
      @kernel_input@
      <PropertyGroup label="Kernel">
        <Property name="KernelArray"/>
        <Property name="ResampleKernel"/>
      </PropertyGroup>
      <IntVectorProperty name="Iterations" label="Iterations"
                         command="SetIterations" number_of_elements="1"
                         default_values="10">
        <Documentation>
          More of them sharpen further, and raise the noise.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Accelerate" label="Accelerate"
                         command="SetAccelerate" number_of_elements="1"
                         default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Start each iteration ahead of the estimate, along its last step, so that fewer are needed.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="TotalVariation" label="Total Variation"
                            command="SetTotalVariation" number_of_elements="1"
                            default_values="0">
        <Documentation>
          The weight of a regularization that damps noise and keeps edges, up to 0.1. A usual one is
          0.002.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Restoration">
        <Property name="Iterations"/>
        <Property name="Accelerate"/>
        <Property name="TotalVariation"/>
      </PropertyGroup>
      @boundaries@
      @device@
      <Hints>
        @filter_hints@
        @array_defaults@
        @kernel_hints@
        <Result of="PointDataArrays" name="{}_deconvolved"/>
        <Result of="CellDataArrays" name="{}_deconvolved"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
