"""Makes turbulence.vti: decaying isotropic turbulence in a periodic box, solved pseudo-spectrally.

Run it with the Python that has ParaView's modules: `/usr/bin/python3 data/make_turbulence.py`.
"""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

Field: TypeAlias = NDArray[Any]  # indexed [component, x, y, z], in space or by wave number

SAMPLES = 64  # along each axis of the file
PADDED = SAMPLES * 3 // 2  # products on this grid do not alias into the modes that are kept
VISCOSITY = 0.007  # keeps the Kolmogorov length near the inverse of the highest wave number
PEAK = 3.0  # the wave number that starts with the most energy
STEP = 0.0125  # a Courant number below RK4's limit at the largest speed
STEPS = 160  # past the peak of dissipation, when the cascade has filled the spectrum
QUANTUM = 2.0**-12  # rounding to this lets the file compress; the r.m.s. speed is about 1

AXES = (1, 2, 3)
_waves = fft.fftfreq(PADDED, 1 / PADDED).astype(np.float32)
K = np.array(np.meshgrid(_waves, _waves, np.abs(_waves[: PADDED // 2 + 1]), indexing="ij"))
K2 = (K * K).sum(axis=0)
KEPT = (K2 > 0) & (K2 < (SAMPLES // 2) ** 2)


def to_space(modes: Field) -> Field:
    """The field that the modes describe."""
    return np.asarray(fft.irfftn(modes, axes=AXES, norm="forward"))


def to_modes(field: Field) -> Field:
    """The kept modes of a field's solenoidal part; the rest is the pressure's."""
    modes = fft.rfftn(field, axes=AXES, norm="forward")
    return np.asarray(KEPT * (modes - K * (K * modes).sum(axis=0) / np.maximum(K2, 1)))


def rate(modes: Field) -> Field:
    """The Navier-Stokes equations' right-hand side, in rotational form."""
    vorticity = to_space(1j * np.cross(K, modes, axis=0))
    return np.asarray(
        to_modes(np.cross(to_space(modes), vorticity, axis=0)) - VISCOSITY * K2 * modes
    )


def start() -> Field:
    """Random phases on the spectrum k^4 exp(-2 (k / PEAK)^2), with components of unit r.m.s."""
    noise = np.random.default_rng(1).standard_normal((3, PADDED, PADDED, PADDED), np.float32)
    modes = to_modes(noise) * np.sqrt(K2) * np.exp(-K2 / PEAK**2)
    return np.asarray(modes / to_space(modes).std())


def advance(modes: Field) -> Field:
    """One classical Runge-Kutta step."""
    first = rate(modes)
    second = rate(modes + STEP / 2 * first)
    third = rate(modes + STEP / 2 * second)
    fourth = rate(modes + STEP * third)
    return np.asarray(modes + STEP / 6 * (first + 2 * second + 2 * third + fourth))


def write(modes: Field, path: Path) -> None:
    """Samples the modes on the file's grid, whose last point does not repeat the first."""
    half = SAMPLES // 2
    low = np.r_[:half, -half:0]
    velocity = to_space(modes[:, low][:, :, low][..., : half + 1])
    velocity = np.round(velocity / QUANTUM) * QUANTUM
    array = numpy_to_vtk(velocity.T.reshape(-1, 3), deep=True)
    array.SetName("velocity")
    image = vtkImageData()
    image.SetDimensions([SAMPLES] * 3)
    image.SetSpacing([2 * np.pi / SAMPLES] * 3)
    image.GetPointData().SetVectors(array)
    writer = vtkXMLImageDataWriter()
    writer.SetDataModeToBinary()  # for appended data, see docs/limitations.md
    writer.SetFileName(str(path))
    writer.SetInputData(image)
    writer.Write()


def main() -> None:
    """Solves, and writes the last state beside this script."""
    modes = start()
    for _ in range(STEPS):
        modes = advance(modes)
    write(modes, Path(__file__).with_name("turbulence.vti"))


if __name__ == "__main__":
    main()
