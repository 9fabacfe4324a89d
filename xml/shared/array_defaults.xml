<!-- The default arrays. -->
<InitializationHelper class="vtkParaConvArrayDefaults">
  <Property name="PointDataArrays"/>
  <Property name="CellDataArrays"/>
</InitializationHelper>
