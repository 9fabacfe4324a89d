<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="Derivatives" label="Derivatives" class="vtkParaConvDerivatives">
      <Documentation short_help="Differentiate arrays at the scale of a Gaussian."
                     long_help="Differentiate arrays at the scale of a Gaussian.">
        Gives the gradient, divergence, vorticity, Hessian, vesselness and more of point and cell
        arrays, per world unit and in the world's axes. First derivatives also work beside missing
        data, on any mesh and on the globe.
      </Documentation>
      @input@
      @array_selection@
      <IntVectorProperty name="Outputs" label="Outputs"
                         command="AddQuantity" clean_command="ClearQuantities" repeat_command="1"
                         number_of_elements_per_command="1" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry text="Gradient" value="0"/>
          <Entry text="Gradient Magnitude" value="1"/>
          <Entry text="Divergence" value="2"/>
          <Entry text="Vorticity" value="3"/>
          <Entry text="Hessian" value="4"/>
          <Entry text="Hessian Eigenvalues" value="5"/>
          <Entry text="Vesselness" value="6"/>
          <Entry text="Structure Tensor" value="7"/>
        </EnumerationDomain>
        <Documentation>
          What to give for each array f, named as in f_gradient_magnitude. Divergence and Vorticity
          are for the vectors among the arrays.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Sigma" label="Sigma"
                            command="SetSigma" number_of_elements="3"
                            default_values="1 1 1">
        <Documentation>
          The Gaussian's standard deviation along x, y and z, in Units. 0 gives central differences.
        </Documentation>
      </DoubleVectorProperty>
      @gaussian_units@
      @globe@
      <DoubleVectorProperty name="IntegrationSigma" label="Integration Sigma"
                            command="SetIntegrationSigma" number_of_elements="3"
                            default_values="2 2 2">
        <Documentation>
          Of the Gaussian that smooths the structure tensor, in Units.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Scale">
        <Property name="Sigma"/>
        <Property name="Units"/>
        <Property name="Longitude"/>
        <Property name="Latitude"/>
        <Property name="PlanetRadius"/>
        <Property name="Truncate"/>
        <Property name="IntegrationSigma"/>
      </PropertyGroup>
      <DoubleVectorProperty name="Scales" label="Scales"
                            command="AddScale" clean_command="ClearScales" repeat_command="1"
                            number_of_elements_per_command="1" number_of_elements="0">
        <Documentation>
          Up to 12 sigmas, in Units. The vesselness is the strongest over them, and
          f_vesselness_scale says which one won. Without any it is that at Sigma.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="BlackRidges" label="Black Ridges"
                         command="SetBlackRidges" number_of_elements="1"
                         default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Find dark vessels on a bright ground.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Alpha" label="Alpha"
                            command="SetAlpha" number_of_elements="1"
                            default_values="0.5" panel_visibility="advanced">
        <Documentation>
          Frangi's constant that tells a tube from a plate.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Beta" label="Beta"
                            command="SetBeta" number_of_elements="1"
                            default_values="0.5" panel_visibility="advanced">
        <Documentation>
          Frangi's constant that tells a tube from a blob.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Gamma" label="Gamma"
                            command="SetGamma" number_of_elements="1"
                            default_values="0">
        <Documentation>
          The contrast from which a vessel counts. 0 takes half the greatest norm of the scale-
          normalized Hessian at the least scale.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Vesselness">
        <Property name="Scales"/>
        <Property name="BlackRidges"/>
        <Property name="Alpha"/>
        <Property name="Beta"/>
        <Property name="Gamma"/>
      </PropertyGroup>
      @boundaries@
      @missing_values@
      @device@
      <Hints>
        @filter_hints@
        @array_defaults@
        <OwnColourRange/>
        <Result of="PointDataArrays" name="{}_vesselness" if="Outputs" has="6"/>
        <Result of="CellDataArrays" name="{}_vesselness" if="Outputs" has="6"/>
        <Result of="PointDataArrays" name="{}_gradient_magnitude" if="Outputs" has="1"/>
        <Result of="CellDataArrays" name="{}_gradient_magnitude" if="Outputs" has="1"/>
        <Result of="PointDataArrays" name="{}_vorticity" if="Outputs" has="3"/>
        <Result of="CellDataArrays" name="{}_vorticity" if="Outputs" has="3"/>
        <Result of="PointDataArrays" name="{}_divergence" if="Outputs" has="2"/>
        <Result of="CellDataArrays" name="{}_divergence" if="Outputs" has="2"/>
        <Result of="PointDataArrays" name="{}_hessian_eigenvalues" if="Outputs" has="5"/>
        <Result of="CellDataArrays" name="{}_hessian_eigenvalues" if="Outputs" has="5"/>
        <Result of="PointDataArrays" name="{}_gradient" if="Outputs" has="0"/>
        <Result of="CellDataArrays" name="{}_gradient" if="Outputs" has="0"/>
        <Result of="PointDataArrays" name="{}_hessian" if="Outputs" has="4"/>
        <Result of="CellDataArrays" name="{}_hessian" if="Outputs" has="4"/>
        <Result of="PointDataArrays" name="{}_structure_tensor" if="Outputs" has="7"/>
        <Result of="CellDataArrays" name="{}_structure_tensor" if="Outputs" has="7"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
