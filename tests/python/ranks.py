"""An mpi4py communicator. Run under mpiexec."""

import numpy as np
import paraconv
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose
from scipy import ndimage

comm = MPI.COMM_WORLD
random = np.random.default_rng(1)
field, velocity = random.random((23, 12, 10)), random.normal(size=(23, 12, 10, 3))
rows = np.array_split(np.arange(23), comm.size)[comm.rank]
columns = np.array_split(np.arange(12), comm.size)[comm.rank]
options = {"boundary": "periodic", "comm": comm}

wanted = ndimage.gaussian_filter(field, 3, mode="wrap")
own = field[rows]
paraconv.convolve(own, sigma=3, out=own, **options)
assert_allclose(own, wanted[rows])
found = paraconv.convolve(field[:, columns], sigma=3, start=(0, columns[0], 0), **options)
assert_allclose(found, wanted[:, columns])

energy = (ndimage.gaussian_filter(velocity, (1, 1, 1, 0), mode="wrap") ** 2).sum(-1).mean() / 2
assert_allclose(
    paraconv.scale_sweep(velocity[rows], [12**0.5], **options)["resolved_energy"], energy
)

points, values = random.random((23, 3)), random.random(23)
weights = np.exp(-((points[:, None] - points) ** 2).sum(-1) / 0.18)
found = paraconv.convolve(values[rows], sigma=0.3, mesh=paraconv.Mesh(points[rows], comm=comm))
assert_allclose(found, (weights @ values / weights.sum(1))[rows], 0, 1e-5)

# One rank's slip is an error on all, and not a hang.
with pytest.raises(paraconv.Error, match="differ"):
    paraconv.convolve(own, sigma=1 + (comm.rank == 1), **options)
with pytest.raises(paraconv.Error, match="2 entries"):
    paraconv.convolve(own, sigma=(1, 1) if comm.rank == 1 else 1, **options)
with pytest.raises(paraconv.Error, match="must have the shape"):
    paraconv.convolve(own, sigma=1, out=own[comm.rank :].copy(), **options)
