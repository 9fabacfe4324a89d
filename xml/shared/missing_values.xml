<!-- What becomes of NaN. -->
<IntVectorProperty name="MissingValues" label="Missing Values"
                   command="SetMissingValues" number_of_elements="1"
                   default_values="0">
  <EnumerationDomain name="enum">
    <Entry text="Propagate" value="0"/>
    <Entry text="Ignore" value="1"/>
    <Entry text="Fill" value="2"/>
  </EnumerationDomain>
  <Documentation>
    What NaN does. Propagate: it spreads over the kernel's box, with a warning. Ignore: the
    kernel is renormalised over the valid samples, and holes stay. Fill: the same, and holes
    get their neighbours' mean. Blanked samples never contribute.
  </Documentation>
</IntVectorProperty>
<IntVectorProperty name="UseMissingMarker" label="Use Missing Marker"
                   command="SetUseMissingMarker" number_of_elements="1"
                   default_values="0">
  <BooleanDomain name="bool"/>
  <Documentation>
    Treat one value as NaN, such as the fill value of a NetCDF file.
  </Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="MissingMarker" label="Missing Marker"
                      command="SetMissingMarker" number_of_elements="1"
                      default_values="1e20">
  <Documentation>
    The value that counts as NaN: exactly in an integer array, and otherwise to within a
    millionth of its size.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="UseMissingMarker" values="1"/>
  </Hints>
</DoubleVectorProperty>
<IntVectorProperty name="UseValidRange" label="Use Valid Range"
                   command="SetUseValidRange" number_of_elements="1"
                   default_values="0" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>
    Treat every value outside a range as NaN, such as the flags of a satellite product.
  </Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="ValidRange" label="Valid Range"
                      command="SetValidRange" number_of_elements="2"
                      default_values="0 1" panel_visibility="advanced">
  <Documentation>
    The least and the greatest valid value. Infinities are never valid.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="UseValidRange" values="1"/>
  </Hints>
</DoubleVectorProperty>
<PropertyGroup label="Missing Data">
  <Property name="MissingValues"/>
  <Property name="UseMissingMarker"/>
  <Property name="MissingMarker"/>
  <Property name="UseValidRange"/>
  <Property name="ValidRange"/>
</PropertyGroup>
