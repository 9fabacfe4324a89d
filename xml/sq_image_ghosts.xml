<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="vtkSQImageGhosts" label="SQ Image Ghosts"
                 class="vtkSQImageGhosts">
      <Documentation short_help="Select arrays, for old SciberQuest pipelines."
                     long_help="Select arrays, for old SciberQuest pipelines.">
        In the SciberQuest Toolkit this filter exchanged the halo. The convolution filters now do
        that themselves, so it only selects arrays, and new pipelines do not need it.
      </Documentation>
      @input@
      <IntVectorProperty name="CopyAllArrays" label="Copy all arrays"
                         command="SetCopyAllArrays" number_of_elements="1"
                         default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>
          Pass on every array.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="ParaConvFitPanel"/>
        </Hints>
      </IntVectorProperty>
      <StringVectorProperty name="ArraysToCopy" label="Copy selected arrays"
                            command="AddArrayToCopy"
                            clean_command="ClearArraysToCopy"
                            repeat_command="1" number_of_elements_per_command="1">
        <ArrayListDomain name="array_list" input_domain_name="point_arrays">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The point arrays to pass on.
        </Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="CopyAllArrays" values="0"/>
        </Hints>
      </StringVectorProperty>
      <Hints>
        @filter_hints@
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
