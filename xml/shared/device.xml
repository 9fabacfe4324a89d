<!-- The device, and how the ranks of a host share its GPUs. -->
@device_choice@
@method@
<IntVectorProperty name="GPUsPerHost" label="GPUs Per Host"
                   command="SetGPUsPerHost" number_of_elements="1"
                   default_values="-1" panel_visibility="advanced">
  <IntRangeDomain name="range" min="-1"/>
  <Documentation>
    Use only the first n GPUs of each host; -1 uses all. A rank takes its number within the
    host modulo the GPUs in use.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Device" values="0 1"/>
  </Hints>
</IntVectorProperty>
<IntVectorProperty name="GPURanksPerHost" label="GPU Ranks Per Host"
                   command="SetGPURanksPerHost" number_of_elements="1"
                   default_values="-1" panel_visibility="advanced">
  <IntRangeDomain name="range" min="-1"/>
  <Documentation>
    Only the first n ranks of each host use a GPU, and the others the CPU; with -1 all do.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Device" values="0 1"/>
  </Hints>
</IntVectorProperty>
<PropertyGroup label="Device">
  <Property name="Device"/>
  <Property name="DeviceMemoryLimit"/>
  <Property name="DirectOnly"/>
  <Property name="SpreadOverRanks"/>
  <Property name="GPUsPerHost"/>
  <Property name="GPURanksPerHost"/>
</PropertyGroup>
