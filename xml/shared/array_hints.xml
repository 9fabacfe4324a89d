<!-- The default arrays, and the names of their results (see ResultHints.h). -->
@array_defaults@
<Result of="PointDataArrays" name="{}{ResultSuffix}"/>
<Result of="CellDataArrays" name="{}{ResultSuffix}"/>
<Result of="PointDataArrays" name="{}_residual" if="ComputeResidual"/>
<Result of="CellDataArrays" name="{}_residual" if="ComputeResidual"/>
<Result of="PointDataArrays" name="{}_variance" if="ComputeVariance"/>
<Result of="CellDataArrays" name="{}_variance" if="ComputeVariance"/>
