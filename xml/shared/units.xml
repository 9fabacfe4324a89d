<!-- The units of a built-in kernel's size, and where a Gaussian ends. -->
<IntVectorProperty name="Units" label="Units"
                   command="SetUnits" number_of_elements="1"
                   default_values="0">
  <EnumerationDomain name="enum">
    <Entry text="Samples" value="0"/>
    <Entry text="World" value="1"/>
    <Entry text="Kilometres" value="2"/>
  </EnumerationDomain>
  <Documentation>
    Whether sizes, and Convolution's derivatives, count samples or the grid's own length. In World, a
    Gaussian, a Box or a Sphere also works on any mesh. Kilometres filter on the globe, level by
    level, with the first entry of Sigma or Width.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Kernel" values="0 1 2 3 4 6"/>
    <PropertyWidgetDecorator type="ParaConvSizeNote"/>
  </Hints>
</IntVectorProperty>
<DoubleVectorProperty name="Truncate" label="Truncate"
                      command="SetTruncate" number_of_elements="1"
                      default_values="4" panel_visibility="advanced">
  <Documentation>
    Where the Gaussian ends, in sigmas: its radius in samples is int(Truncate * sigma + 0.5).
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Kernel" values="0 2"/>
  </Hints>
</DoubleVectorProperty>
