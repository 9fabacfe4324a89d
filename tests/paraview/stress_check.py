"""Compares the four results of SubfilterStress with the reference."""

import grids
import numpy as np
import reference

STRESS_BOUND = 1e-4  # of the largest stress; of the largest flux for the flux


def assert_subfilter(output, name, expected, velocity, density=None, blank=None, flux=True):
    """`expected` is the reference.Filter, and `name` starts the results' names."""

    def result(suffix):
        return grids.field(output, f"{name}_{suffix}", expected.cells)

    def assert_near_largest(suffix, values):
        reference.assert_close(result(suffix), values, STRESS_BOUND * np.nanmax(np.abs(values)))

    mean, stress = expected.subfilter(velocity, density, blank)
    filtered = result("filtered")
    reference.assert_close(filtered, mean, expected.bound(velocity, filtered.dtype, blank))
    assert_near_largest("stress", stress)
    assert_near_largest("subfilter_energy", stress[..., :3].sum(axis=3) / 2)
    if flux:
        assert_near_largest("energy_flux", expected.energy_flux(mean, stress))
