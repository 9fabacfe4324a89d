<!-- Choices that trade speed for the same bits, or memory for the other ranks' help. -->
<IntVectorProperty name="DirectOnly" label="Direct Only"
                   command="SetDirectOnly" number_of_elements="1"
                   default_values="0" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>
    Use no FFT and no coarser grid. Large kernels then take longer, but the result has
    the same bits for any memory limit, blocks and number of ranks.
  </Documentation>
</IntVectorProperty>
<IntVectorProperty name="SpreadOverRanks" label="Spread Over Ranks"
                   command="SetSpreadOverRanks" number_of_elements="1"
                   default_values="0" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>
    Where one rank holds the whole grid, as after a serial reader, give each rank a piece to
    filter. The output stays in those pieces. Arrays that are not numeric are left out.
  </Documentation>
</IntVectorProperty>
