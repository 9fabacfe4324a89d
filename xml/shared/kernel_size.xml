<!-- The size of a built-in kernel, and the weights of a custom one. -->
<IntVectorProperty name="GaussianSize" label="Gaussian Size"
                   command="SetGaussianSize" number_of_elements="1"
                   default_values="0">
  <EnumerationDomain name="enum">
    <Entry text="Sigma" value="0"/>
    <Entry text="Width" value="1"/>
    <Entry text="FWHM" value="2"/>
  </EnumerationDomain>
  <Documentation>
    Whether Sigma or Width sizes the Gaussian. With Width, sigma = Width / sqrt(12), the
    filter width of large-eddy simulation. With FWHM, Width is the full width at half maximum.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Kernel" values="0 2"/>
  </Hints>
</IntVectorProperty>
<DoubleVectorProperty name="Sigma" label="Sigma"
                      command="SetSigma" number_of_elements="3"
                      default_values="1 1 1">
  <Documentation>
    The standard deviation along x, y and z, in Units. 0 leaves an axis alone.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="and">
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                 property="Kernel" values="0 2"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                 property="GaussianSize" values="0"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</DoubleVectorProperty>
<DoubleVectorProperty name="Width" label="Width"
                      command="SetWidth" number_of_elements="3"
                      default_values="3 3 3">
  <Documentation>
    Along x, y and z, in Units. Box: its length. Sphere: its diameter. Low Pass: the cutoff
    wavelength. Spectral Cutoff: half of that. Gaussian: as Gaussian Size says.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                 property="Kernel" values="1 3 4 6"/>
        <Expression type="and">
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="Kernel" values="0 2"/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                                   property="GaussianSize" values="1 2"/>
        </Expression>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</DoubleVectorProperty>
@units@
<StringVectorProperty name="KernelWeights" label="Kernel Weights"
                      command="SetKernelWeights" number_of_elements="1"
                      default_values="0.25 0.5 0.25">
  <Documentation>
    Weights as text, lowest index first, with x innermost: "1 2 1", "1 2; 3 4", "[[[1, 2]],
    [[3, 4]]]", or rows on lines with a blank line between z slices. Text from MATLAB, NumPy
    or a spreadsheet can be pasted. One or two levels lie along the grid's non-flat axes.
  </Documentation>
  <Hints>
    <Widget type="multi_line"/>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Kernel" values="5"/>
  </Hints>
</StringVectorProperty>
<IntVectorProperty name="NormalizeKernel" label="Normalize Kernel"
                   command="SetNormalizeKernel" number_of_elements="1"
                   default_values="0">
  <BooleanDomain name="bool"/>
  <Documentation>
    Divide the weights by their sum, so that a constant field stays as it is. A zero sum is
    refused.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                             property="Kernel" values="5"/>
  </Hints>
</IntVectorProperty>
