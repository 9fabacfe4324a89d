<!-- Which arrays to filter. -->
<StringVectorProperty name="PointDataArrays" label="Point Data Arrays"
                      command="AddPointDataArray" number_of_elements="2"
                      default_values=";"
                      clean_command="ClearPointDataArrays"
                      repeat_command="1" number_of_elements_per_command="1" default_values_delimiter=";">
  <ArrayListDomain name="array_list" input_domain_name="point_arrays">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    The point arrays to filter. Ghost, valid-point and id arrays are never filtered. The first
    result becomes the active array.
  </Documentation>
  <Hints>
    <ArraySelectionWidget icon_type="point"/>
  </Hints>
</StringVectorProperty>
<StringVectorProperty name="CellDataArrays" label="Cell Data Arrays"
                      command="AddCellDataArray" number_of_elements="2"
                      default_values=";"
                      clean_command="ClearCellDataArrays"
                      repeat_command="1" number_of_elements_per_command="1" default_values_delimiter=";">
  <ArrayListDomain name="array_list" input_domain_name="cell_arrays">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    The cell arrays to filter. Ghost and id arrays are never filtered.
  </Documentation>
  <Hints>
    <ArraySelectionWidget icon_type="cell"/>
  </Hints>
</StringVectorProperty>
<PropertyGroup label="Arrays" panel_widget="ArrayStatus">
  <Property name="PointDataArrays"/>
  <Property name="CellDataArrays"/>
</PropertyGroup>
