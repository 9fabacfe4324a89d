<!-- Where the samples lie on the globe. -->
<StringVectorProperty name="Longitude" label="Longitude"
                      command="SelectArray" number_of_elements="5"
                      default_values="5;0;0;0;None"
                      default_values_delimiter=";" element_types="0 0 0 0 2">
  <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    An array in degrees. Without it and Latitude, the points count if they lie on shells round
    the origin, and else x and y as degrees.
  </Documentation>
  <Hints>
    <NoDefault/>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Units" values="2"/>
  </Hints>
</StringVectorProperty>
<StringVectorProperty name="Latitude" label="Latitude"
                      command="SelectArray" number_of_elements="5"
                      default_values="6;0;0;0;None"
                      default_values_delimiter=";" element_types="0 0 0 0 2">
  <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    An array in degrees, to go with Longitude.
  </Documentation>
  <Hints>
    <NoDefault/>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Units" values="2"/>
  </Hints>
</StringVectorProperty>
<DoubleVectorProperty name="PlanetRadius" label="Planet Radius"
                      command="SetPlanetRadius" number_of_elements="1"
                      default_values="6371" panel_visibility="advanced">
  <Documentation>
    In kilometres.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Units" values="2"/>
  </Hints>
</DoubleVectorProperty>
