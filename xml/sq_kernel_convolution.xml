<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="vtkSQKernelConvolution" label="SQ Kernel Convolution"
                 class="vtkSQKernelConvolution">
      <Documentation short_help="The SciberQuest Toolkit's convolution, for old pipelines."
                     long_help="The SciberQuest Toolkit's convolution, for old pipelines.">
        Runs pipelines written for the SciberQuest Toolkit, with its weights and names. The extent
        shrinks by half the width at both ends of each filtered axis, and arrays that are neither
        filtered nor copied are dropped. For new work use Convolution.
      </Documentation>
      @input@
      <StringVectorProperty name="ArraysToFilter" label="Arrays"
                            command="AddInputArray"
                            clean_command="ClearInputArrays"
                            repeat_command="1" number_of_elements_per_command="1">
        <ArrayListDomain name="array_list" input_domain_name="point_arrays">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The point arrays to filter. With no residual and no copied arrays a result keeps its name;
          otherwise the kernel and the width are added to it.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <IntVectorProperty name="KernelType" label="Kernel Type"
                         command="SetKernelType" number_of_elements="1"
                         default_values="0">
        <EnumerationDomain name="enum">
          <Entry text="Gaussian" value="0"/>
          <Entry text="L.O.G." value="1"/>
          <Entry text="Constant" value="2"/>
        </EnumerationDomain>
        <Documentation>
          Every kernel is divided by its sum, so L.O.G. is no Laplacian: it leaves a constant field
          as it is.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="KernelWidth" label="Width"
                         command="SetKernelWidth" number_of_elements="1"
                         default_values="3">
        <EnumerationDomain name="enum">
          @sq_widths@
        </EnumerationDomain>
        <Documentation>
          Taps along each filtered axis, whatever the spacing.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeResidual" label="Compute Residual"
                         command="SetComputeResidual" number_of_elements="1"
                         default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Also give the input minus the result, under the result's name and -resid.
        </Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="ArraysToCopy" label="Arrays to copy"
                            command="AddArrayToCopy"
                            clean_command="ClearArraysToCopy"
                            repeat_command="1" number_of_elements_per_command="1">
        <ArrayListDomain name="array_list" input_domain_name="point_arrays">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The point arrays to pass on, cropped to the new extent.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      @device_choice@
      @method@
      <IntVectorProperty name="CPUDriverOptimization" label="CPU Optimization"
                         command="SetCPUDriverOptimization" number_of_elements="1"
                         default_values="1" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry text="Minimize memory usage" value="0"/>
          <Entry text="Minimize cache misses" value="1"/>
        </EnumerationDomain>
        <Documentation>
          Accepted for old scripts, and changes nothing: the CPU always works in tiles, which keeps
          both memory use and cache misses low.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="RanksToUseCUDA" label="CUDA Ranks Per Host"
                         command="SetGPURanksPerHost" number_of_elements="1"
                         default_values="-1" panel_visibility="advanced">
        <IntRangeDomain name="range" min="-1"/>
        <Documentation>
          Only the first n ranks of each host use a GPU, and the others the CPU; with -1 all do.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ActiveCUDADevices" label="Active CUDA Devices Per Host"
                         command="SetGPUsPerHost" number_of_elements="1"
                         default_values="-1" panel_visibility="advanced">
        <IntRangeDomain name="range" min="-1"/>
        <Documentation>
          Use only the first n GPUs of each host; -1 uses all. A rank takes its number within the
          host modulo the GPUs in use.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="WarpsPerCUDABlock" label="CUDA Warps Per Block"
                         command="SetWarpsPerCUDABlock" number_of_elements="1"
                         default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry text="automatic" value="0"/>
          @sq_warps@
        </EnumerationDomain>
        <Documentation>
          The size of a thread block. With this and both memory types on automatic, the tuned
          kernels run; any other value selects the general dense kernel. ConvolutionReport says what
          ran.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="KernelCUDAMemoryType" label="Kernel CUDA Memory Type"
                         command="SetKernelCUDAMemoryType" number_of_elements="1"
                         default_values="-1" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry text="automatic" value="-1"/>
          <Entry text="global" value="0"/>
          <Entry text="constant" value="1"/>
          <Entry text="texture" value="2"/>
        </EnumerationDomain>
        <Documentation>
          Where the general dense kernel reads its weights. Past 64 KiB, constant falls back to
          global.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="InputCUDAMemoryType" label="Input CUDA Memory Type"
                         command="SetInputCUDAMemoryType" number_of_elements="1"
                         default_values="-1" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry text="automatic" value="-1"/>
          <Entry text="global" value="0"/>
          <Entry text="texture" value="2"/>
        </EnumerationDomain>
        <Documentation>
          Where the general dense kernel reads the field.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="GetNumberOfCUDADevices" label="Get Number Of CUDA Devices"
                         command="GetNumberOfCUDADevices" number_of_elements="1"
                         default_values="0" information_only="1">
        <SimpleIntInformationHelper/>
        <Documentation>
          The number of GPUs that the first rank can use.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Device">
        <Property name="Device"/>
        <Property name="DeviceMemoryLimit"/>
        <Property name="DirectOnly"/>
        <Property name="SpreadOverRanks"/>
        <Property name="CPUDriverOptimization"/>
        <Property name="RanksToUseCUDA"/>
        <Property name="ActiveCUDADevices"/>
        <Property name="WarpsPerCUDABlock"/>
        <Property name="KernelCUDAMemoryType"/>
        <Property name="InputCUDAMemoryType"/>
      </PropertyGroup>
      <Hints>
        @filter_hints@
        <!-- Only one of these is in the output. -->
        <Result of="ArraysToFilter" name="{}-gauss-{KernelWidth}"/>
        <Result of="ArraysToFilter" name="{}-log-{KernelWidth}"/>
        <Result of="ArraysToFilter" name="{}-avg-{KernelWidth}"/>
        <Result of="ArraysToFilter" name="{}"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
