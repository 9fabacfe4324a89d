<!-- Every mesh is let in. One that a kernel cannot take gets an error with the way out. -->
<InputProperty name="Input" label="Input" command="SetInputConnection">
  <ProxyGroupDomain name="groups">
    <Group name="sources"/>
    <Group name="filters"/>
  </ProxyGroupDomain>
  <DataTypeDomain name="input_type">
    <DataType value="vtkDataSet"/>
    <DataType value="vtkHyperTreeGrid"/>
  </DataTypeDomain>
  <InputArrayDomain name="point_arrays" attribute_type="point" optional="1"/>
  <InputArrayDomain name="cell_arrays" attribute_type="cell" optional="1"/>
  <InputArrayDomain name="scalars" attribute_type="any" number_of_components="1" optional="1"/>
  <InputArrayDomain name="vectors" attribute_type="any" number_of_components="2,3" optional="1"/>
  <InputArrayDomain name="small" attribute_type="any" number_of_components="1,2,3" optional="1"/>
  <Documentation>
    An image, a rectilinear or a curvilinear grid, or a composite of them. The filters with
    a built-in kernel also take any other mesh, in World units or Kilometres.
  </Documentation>
</InputProperty>
