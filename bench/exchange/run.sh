#!/usr/bin/env bash
# Measures the halo exchange on 2 to 16 ranks, and its planning for 4,096 simulated ones. Then counts the
# bytes of a Spectral Cutoff.
# Usage: bench/exchange/run.sh [BUILD_DIRECTORY]
set -euo pipefail
here=$(dirname "$0")
build=${1:-$here/../../build}
plugins=("$build"/lib*/paraview-*/plugins/ParaConv/ParaConv.so)
PARACONV_PLUGIN=$(realpath "${plugins[0]}")
export PARACONV_PLUGIN
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

echo "| Ranks | Exchange, slowest rank, ms | Least bytes received | Most | Bytes over the halo's |"
echo "|---|---|---|---|---|"
for ranks in 2 4 8 16; do
  mpiexec -n "$ranks" pvbatch --dr "$here/ranks.py"
done
echo
"$build/bin/exchange_planning"
echo
echo "| Ranks | Slabs, Width 1 | Width 4 | Bricks, Width 1 | Width 4 |"
echo "|---|---|---|---|---|"
for ranks in 2 3 4 6 8 12 16; do
  mpiexec -n "$ranks" "$build/bin/exchange_transposes"
done
