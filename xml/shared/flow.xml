<!-- A velocity and its density. -->
<IntVectorProperty name="VelocityMode" label="Velocity Mode"
                   command="SetVelocityMode" number_of_elements="1"
                   default_values="0">
  <EnumerationDomain name="enum">
    <Entry text="Vector" value="0"/>
    <Entry text="Components" value="1"/>
  </EnumerationDomain>
  <Documentation>
    Whether the velocity is one vector array or three scalar arrays.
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
<IntVectorProperty name="StrainOrder" label="Strain Order"
                   command="SetStrainOrder" number_of_elements="1"
                   default_values="2">
  <EnumerationDomain name="enum">
    @strain_orders@
  </EnumerationDomain>
  <Documentation>
    The order of the differences that give the strain on a grid. At a width of a few
    samples, the second order underestimates the flux.
  </Documentation>
</IntVectorProperty>
