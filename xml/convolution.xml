<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="Convolution" label="Convolution"
                 class="vtkParaConvConvolution">
      <Documentation short_help="Smooth, differentiate or convolve arrays on a grid, a mesh or the globe."
                     long_help="Smooth, differentiate or convolve arrays on a grid, a mesh or the globe.">
        Convolves point and cell arrays of an image, a rectilinear or a curvilinear grid with a
        built-in or a custom kernel, on the GPU or the CPU. Blocks and ranks that tile one lattice
        are filtered as one grid. A flat axis is not filtered by the built-in kernels. In World
        units or Kilometres, a Gaussian, a Box or a Sphere filters any mesh by distance.
      </Documentation>
      @input@
      @array_selection@
      <IntVectorProperty name="Kernel" label="Kernel"
                         command="SetKernel" number_of_elements="1"
                         default_values="0">
        <EnumerationDomain name="enum">
          <Entry text="Gaussian" value="0"/>
          <Entry text="Box" value="1"/>
          <Entry text="Laplacian of Gaussian" value="2"/>
          <Entry text="Sphere" value="3"/>
          <Entry text="Low Pass" value="4"/>
          <Entry text="Custom" value="5"/>
          <Entry text="Spectral Cutoff" value="6"/>
        </EnumerationDomain>
        <Documentation>
          Gaussian smooths or differentiates. Box and Sphere take the mean over their shape.
          Laplacian of Gaussian finds blobs and edges. Low Pass is a windowed sinc. Spectral
          Cutoff keeps the Fourier modes up to pi / Width. Custom takes Kernel Weights.
        </Documentation>
      </IntVectorProperty>
      @kernel_size@
      @globe@
      <IntVectorProperty name="EastNorthVectors" label="East-North Vectors"
                         command="SetEastNorthVectors" number_of_elements="1"
                         default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          The first two components of each array of two or three are east and north. They are
          filtered as one vector in space, and projected back.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="Units" values="2"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="DerivativeOrder" label="Derivative Order"
                         command="SetDerivativeOrder" number_of_elements="3"
                         default_values="0 0 0">
        <Documentation>
          0, 1 or 2 along each of the grid's axes, per sample or per world unit as Units says.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="Kernel" values="0"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="ScaleNormalize" label="Scale Normalize"
                         command="SetScaleNormalize" number_of_elements="1"
                         default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Multiply a derivative along an axis by that axis's sigma to its order, so that responses
          at different scales compare.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="Kernel" values="0 2"/>
        </Hints>
      </IntVectorProperty>
      <PropertyGroup label="Kernel">
        <Property name="Kernel"/>
        <Property name="GaussianSize"/>
        <Property name="Sigma"/>
        <Property name="Width"/>
        <Property name="Units"/>
        <Property name="Longitude"/>
        <Property name="Latitude"/>
        <Property name="PlanetRadius"/>
        <Property name="EastNorthVectors"/>
        <Property name="Truncate"/>
        <Property name="DerivativeOrder"/>
        <Property name="ScaleNormalize"/>
        <Property name="KernelWeights"/>
        <Property name="NormalizeKernel"/>
      </PropertyGroup>
      @boundaries@
      @missing_values@
      @results@
      @device@
      <Hints>
        @filter_hints@
        @array_hints@
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
