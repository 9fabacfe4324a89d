<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ScaleSweep" label="Scale Sweep" class="vtkParaConvScaleSweep">
      <Documentation short_help="Tabulate a velocity's energy, flux and spectrum against the filter width."
                     long_help="Tabulate a velocity's energy, flux and spectrum against the filter width.">
        Filters a velocity at each of some widths, and gives a table of the means of its resolved
        and subfilter energies and of its energy flux, the share of the domain where that flux is
        negative, and the filtering spectrum.
      </Documentation>
      @input@
      @flow@
      <PropertyGroup label="Flow">
        <Property name="VelocityMode"/>
        <Property name="Velocity"/>
        <Property name="VelocityX"/>
        <Property name="VelocityY"/>
        <Property name="VelocityZ"/>
        <Property name="Density"/>
        <Property name="StrainOrder"/>
      </PropertyGroup>
      <IntVectorProperty name="Kernel" label="Kernel"
                         command="SetKernel" number_of_elements="1"
                         default_values="0">
        <EnumerationDomain name="enum">
          <Entry text="Gaussian" value="0"/>
          <Entry text="Box" value="1"/>
          <Entry text="Sphere" value="3"/>
          <Entry text="Low Pass" value="4"/>
          <Entry text="Spectral Cutoff" value="6"/>
        </EnumerationDomain>
        <Documentation>
          At a width W: a Gaussian of sigma = W / sqrt(12), a Box or a Sphere that is W across, a
          Low Pass at the wavelength 2 W, or the Fourier modes up to pi / W.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Widths" label="Widths"
                            command="AddWidth" clean_command="ClearWidths" repeat_command="1"
                            number_of_elements_per_command="1" number_of_elements="0">
        <Documentation>
          In Units. Without any, they run in half octaves from 2 spacings to a quarter of the
          domain, or to 128 spacings.
        </Documentation>
      </DoubleVectorProperty>
      @units@
      @globe@
      <IntVectorProperty name="ProfileAxis" label="Profile Axis"
                         command="SetProfileAxis" number_of_elements="1"
                         default_values="0">
        <EnumerationDomain name="enum">
          <Entry text="None" value="0"/>
          <Entry text="X" value="1"/>
          <Entry text="Y" value="2"/>
          <Entry text="Z" value="3"/>
        </EnumerationDomain>
        <Documentation>
          Leave this axis of the grid unfiltered, as the one across a channel, and give a row for
          each plane and width.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Kernel">
        <Property name="Kernel"/>
        <Property name="Widths"/>
        <Property name="Units"/>
        <Property name="Longitude"/>
        <Property name="Latitude"/>
        <Property name="PlanetRadius"/>
        <Property name="Truncate"/>
        <Property name="ProfileAxis"/>
      </PropertyGroup>
      @boundaries@
      @missing_values@
      @device@
      <Hints>
        @filter_hints@
        <InitializationHelper class="vtkParaConvArrayDefaults">
          <Property name="Velocity" names="velocity u vel v uvw wind"/>
          <Property name="VelocityX"/>
          <Property name="VelocityY"/>
          <Property name="VelocityZ"/>
        </InitializationHelper>
        <View type="XYChartView"/>
        <PipelineIcon name="XYChartView"/>
        <LogChart x="wavenumber" series="spectrum resolved_energy subfilter_energy"
                  dots_if="ProfileAxis"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
