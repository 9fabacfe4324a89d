<!-- Where the work is done, and in how much memory. -->
<IntVectorProperty name="Device" label="Device"
                   command="SetDevice" number_of_elements="1"
                   default_values="0">
  <EnumerationDomain name="enum">
    <Entry text="Automatic" value="0"/>
    <Entry text="GPU" value="1"/>
    <Entry text="CPU" value="2"/>
  </EnumerationDomain>
  <Documentation>
    Automatic takes the GPU, unless there is none or the field is too small to gain. GPU
    without one is an error. The field data ConvolutionReport says what each rank used, and
    why.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="ParaConvFitPanel"/>
  </Hints>
</IntVectorProperty>
<IntVectorProperty name="DeviceMemoryLimit" label="Device Memory Limit"
                   command="SetDeviceMemoryLimit" number_of_elements="1"
                   default_values="0" panel_visibility="advanced">
  <IntRangeDomain name="range" min="0"/>
  <Documentation>
    MiB that each rank may use on its device; a larger field goes in tiles. 0 takes a fair
    share of what is free.
  </Documentation>
</IntVectorProperty>
