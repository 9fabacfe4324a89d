<!-- The weight, and the names and types of the results. -->
<StringVectorProperty name="WeightArray" label="Weight Array"
                      command="SelectArray" number_of_elements="5"
                      default_values="1;0;0;0;None"
                      default_values_delimiter=";" element_types="0 0 0 0 2">
  <ArrayListDomain name="array_list" input_domain_name="scalars" none_string="None">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    With a weight w the result is K(w f) / K(w): density for Favre filtering.
    It must be point data for point arrays and cell data for cell arrays. A NaN weight marks a
    missing sample.
  </Documentation>
  <Hints>
    <NoDefault/>
  </Hints>
</StringVectorProperty>
<IntVectorProperty name="LastComponentIsAlpha" label="Last Component Is Alpha"
                   command="SetLastComponentIsAlpha" number_of_elements="1"
                   default_values="0" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>
    Weight each array's other components by its last, so that the colour of clear pixels does not
    bleed in.
  </Documentation>
</IntVectorProperty>
<PropertyGroup label="Weighting">
  <Property name="WeightArray"/>
  <Property name="LastComponentIsAlpha"/>
</PropertyGroup>
<StringVectorProperty name="ResultSuffix" label="Result Suffix"
                      command="SetResultSuffix" number_of_elements="1"
                      default_values="_filtered" panel_visibility="advanced">
  <Documentation>
    Follows an array's name in the name of its result. Empty replaces the array, so that the
    current colouring shows the result.
  </Documentation>
</StringVectorProperty>
<IntVectorProperty name="ComputeResidual" label="Compute Residual"
                   command="SetComputeResidual" number_of_elements="1"
                   default_values="0">
  <BooleanDomain name="bool"/>
  <Documentation>
    Also give the input minus the unrounded result, named with the suffix _residual.
  </Documentation>
</IntVectorProperty>
<IntVectorProperty name="ComputeVariance" label="Compute Variance"
                   command="SetComputeVariance" number_of_elements="1"
                   default_values="0">
  <BooleanDomain name="bool"/>
  <Documentation>
    Also give each component's local variance K(f^2) - K(f)^2, with the same masks and weights,
    named with the suffix _variance.
  </Documentation>
</IntVectorProperty>
<IntVectorProperty name="OutputType" label="Output Type"
                   command="SetOutputType" number_of_elements="1"
                   default_values="0">
  <EnumerationDomain name="enum">
    <Entry text="Automatic" value="0"/>
    <Entry text="Same as Input" value="1"/>
    <Entry text="Float" value="2"/>
    <Entry text="Double" value="3"/>
  </EnumerationDomain>
  <Documentation>
    Automatic: float for float and for 8- and 16-bit integers, else double. An integer result
    is rounded once, and saturates with a warning.
  </Documentation>
</IntVectorProperty>
<PropertyGroup label="Results">
  <Property name="ResultSuffix"/>
  <Property name="ComputeResidual"/>
  <Property name="ComputeVariance"/>
  <Property name="OutputType"/>
</PropertyGroup>
