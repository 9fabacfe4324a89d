<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SubfilterStress" label="Subfilter Stress"
                 class="vtkParaConvSubfilterStress">
      <Documentation short_help="Filter a velocity, and give the subfilter stress, energy and energy flux."
                     long_help="Filter a velocity, and give the subfilter stress, energy and energy flux.">
        For a velocity u and a density rho this gives u_filtered = K(rho u) / K(rho); u_stress =
        K(rho ui uj) - K(rho) ui_filtered uj_filtered, as xx, yy, zz, xy, yz, xz;
        u_subfilter_energy, half its trace; and u_energy_flux, minus its product with the filtered
        strain. A large mean flow does not cancel the stress.
      </Documentation>
      @input@
      @flow@
      <StringVectorProperty name="SecondField" label="Second Field"
                            command="SelectArray" number_of_elements="5"
                            default_values="7;0;0;0;None"
                            default_values_delimiter=";" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" input_domain_name="small" none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          A scalar or a vector b. Adds u_b_covariance = K(rho ui bj) - K(rho) ui_filtered
          bj_filtered, such as a scalar flux, and for a vector u_b_cross, the subfilter u x b.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <IntVectorProperty name="ComputeStrain" label="Compute Strain"
                         command="SetComputeStrain" number_of_elements="1"
                         default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Add u_strain, the strain rate of the filtered velocity, as xx, yy, zz, xy, yz, xz.
        </Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="ResultName" label="Result Name"
                            command="SetResultName" number_of_elements="1"
                            default_values="" panel_visibility="advanced">
        <Documentation>
          Starts the names of the results. Empty takes the velocity's name, or "velocity" for
          components.
        </Documentation>
      </StringVectorProperty>
      <PropertyGroup label="Flow">
        <Property name="VelocityMode"/>
        <Property name="Velocity"/>
        <Property name="VelocityX"/>
        <Property name="VelocityY"/>
        <Property name="VelocityZ"/>
        <Property name="Density"/>
        <Property name="SecondField"/>
        <Property name="StrainOrder"/>
        <Property name="ComputeStrain"/>
        <Property name="ResultName"/>
      </PropertyGroup>
      <IntVectorProperty name="Kernel" label="Kernel"
                         command="SetKernel" number_of_elements="1"
                         default_values="0">
        <EnumerationDomain name="enum">
          <Entry text="Gaussian" value="0"/>
          <Entry text="Box" value="1"/>
          <Entry text="Sphere" value="3"/>
          <Entry text="Low Pass" value="4"/>
          <Entry text="Custom" value="5"/>
          <Entry text="Spectral Cutoff" value="6"/>
        </EnumerationDomain>
        <Documentation>
          The smoothing kernel K. Box and Sphere take the mean over their shape. Low Pass is a
          windowed sinc. Spectral Cutoff keeps the Fourier modes up to pi / Width. Custom takes
          Kernel Weights, which must not sum to zero.
        </Documentation>
      </IntVectorProperty>
      @kernel_size@
      @globe@
      <PropertyGroup label="Kernel">
        <Property name="Kernel"/>
        <Property name="GaussianSize"/>
        <Property name="Sigma"/>
        <Property name="Width"/>
        <Property name="Units"/>
        <Property name="Longitude"/>
        <Property name="Latitude"/>
        <Property name="PlanetRadius"/>
        <Property name="Truncate"/>
        <Property name="KernelWeights"/>
        <Property name="NormalizeKernel"/>
      </PropertyGroup>
      @boundaries@
      @missing_values@
      @device@
      <Hints>
        @filter_hints@
        <InitializationHelper class="vtkParaConvArrayDefaults">
          <Property name="Velocity" names="velocity u vel v uvw wind"/>
          <Property name="VelocityX"/>
          <Property name="VelocityY"/>
          <Property name="VelocityZ"/>
        </InitializationHelper>
        <Result of="Velocity" name="{ResultName|}_filtered"/>
        <Result of="VelocityX" name="{ResultName|velocity}_filtered" component="0"/>
        <Result of="VelocityY" name="{ResultName|velocity}_filtered" component="1"/>
        <Result of="VelocityZ" name="{ResultName|velocity}_filtered" component="2"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
