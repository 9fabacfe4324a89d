<!-- What lies outside the domain. -->
<IntVectorProperty name="BoundaryX" label="Boundary X"
                   command="SetBoundaryX" number_of_elements="1" default_values="0">
  @boundary_rules@
</IntVectorProperty>
<IntVectorProperty name="BoundaryY" label="Boundary Y"
                   command="SetBoundaryY" number_of_elements="1" default_values="0">
  @boundary_rules@
</IntVectorProperty>
<IntVectorProperty name="BoundaryZ" label="Boundary Z"
                   command="SetBoundaryZ" number_of_elements="1" default_values="0">
  @boundary_rules@
</IntVectorProperty>
<DoubleVectorProperty name="BoundaryValue" label="Boundary Value"
                      command="SetBoundaryValue" number_of_elements="1"
                      default_values="0">
  <Documentation>
    The value outside for Constant, and at the wall for Antisymmetric.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                 property="BoundaryX" values="5 8"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                 property="BoundaryY" values="5 8"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                 property="BoundaryZ" values="5 8"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</DoubleVectorProperty>
<PropertyGroup label="Boundaries">
  <Property name="BoundaryX"/>
  <Property name="BoundaryY"/>
  <Property name="BoundaryZ"/>
  <Property name="BoundaryValue"/>
</PropertyGroup>
