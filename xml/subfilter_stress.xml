<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SubfilterStress" label="Subfilter Stress"
                 class="vtkParaConvSubfilterStress">
      <Documentation short_help="Filter a velocity, and give the subfilter stress, energy and energy flux."
                     long_help="Filter a velocity, and give the subfilter stress, energy and energy flux.">
        For a velocity u and a density rho this gives u_filtered = K(rho u) / K(rho); u_stress =
        K(rho ui uj) - K(rho) ui_filtered uj_filtered, as xx, yy, zz, xy, yz, xz;
        u_subfilter_energy, half its trace; and u_energy_flux, minus its product with the filtered
        strain. Products are formed in double, so a large mean flow does not cancel the stress.
      </Documentation>
      @input@
      <IntVectorProperty name="VelocityMode" label="Velocity Mode"
                         command="SetVelocityMode" number_of_elements="1"
                         default_values="0">
        <EnumerationDomain name="enum">
          <Entry text="Vector" value="0"/>
          <Entry text="Components" value="1"/>
        </EnumerationDomain>
        <Documentation>
          Whether the velocity is one vector array or three scalar arrays. Results from components
          are named after "velocity".
        </Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="Velocity" label="Velocity"
                            command="SelectArray" number_of_elements="5"
                            default_values="0;0;0;0;"
                            default_values_delimiter=";" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" input_domain_name="vectors" attribute_type="Vectors">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The velocity vector. With two components, the third is zero.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="VelocityMode" values="0"/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="VelocityX" label="Velocity X"
                            command="SelectArray" number_of_elements="5"
                            default_values="2;0;0;0;None"
                            default_values_delimiter=";" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The velocity's x component. None is zero.
        </Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="VelocityMode" values="1"/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="VelocityY" label="Velocity Y"
                            command="SelectArray" number_of_elements="5"
                            default_values="3;0;0;0;None"
                            default_values_delimiter=";" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The velocity's y component. None is zero.
        </Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="VelocityMode" values="1"/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="VelocityZ" label="Velocity Z"
                            command="SelectArray" number_of_elements="5"
                            default_values="4;0;0;0;None"
                            default_values_delimiter=";" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The velocity's z component. None is zero.
        </Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="VelocityMode" values="1"/>
        </Hints>
      </StringVectorProperty>
      <StringVectorProperty name="Density" label="Density"
                            command="SelectArray" number_of_elements="5"
                            default_values="1;0;0;0;None"
                            default_values_delimiter=";" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The density, for Favre filtering. None is 1.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <PropertyGroup label="Flow">
        <Property name="VelocityMode"/>
        <Property name="Velocity"/>
        <Property name="VelocityX"/>
        <Property name="VelocityY"/>
        <Property name="VelocityZ"/>
        <Property name="Density"/>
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
        </EnumerationDomain>
        <Documentation>
          The smoothing kernel K. Box and Sphere take the mean over their shape. Low Pass is a
          windowed sinc with a sharp cutoff. Custom takes Kernel Weights, which must not sum to
          zero.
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
        <Result of="Velocity" name="{}_filtered"/>
        <Result of="VelocityX" name="velocity_filtered" component="0"/>
        <Result of="VelocityY" name="velocity_filtered" component="1"/>
        <Result of="VelocityZ" name="velocity_filtered" component="2"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
