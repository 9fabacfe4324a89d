<!-- The choices of each boundary. -->
<EnumerationDomain name="enum">
  <Entry text="Reflect" value="0"/>
  <Entry text="Mirror" value="1"/>
  <Entry text="Nearest" value="2"/>
  <Entry text="Periodic" value="3"/>
  <Entry text="Periodic Shared End" value="4"/>
  <Entry text="Constant" value="5"/>
  <Entry text="Crop" value="6"/>
  <Entry text="Renormalize" value="7"/>
  <Entry text="Antisymmetric" value="8"/>
  <Entry text="Extrapolate" value="9"/>
</EnumerationDomain>
<Documentation>
  What lies past both ends of this axis, for samples a b c. Reflect: c b a | a b c. Mirror: c
  b | a b c. Nearest: a a | a b c. Periodic: b c | a b c. Periodic Shared End: periodic, where
  the last point repeats the first. Constant: Boundary Value. Crop: nothing, so the extent
  shrinks. Renormalize: missing values, which are left out of the mean. Antisymmetric: odd
  about Boundary Value, as at a no-slip wall. Extrapolate: 2a-c 2a-b | a b c, which keeps a
  slope.
</Documentation>
