"""Separable passes of 19 to 97 taps on the device: plain, masked, in double, of vectors, in 2D."""

from collections.abc import Iterator
from dataclasses import replace

import library
import on_device
from on_device import PLANE, VECTORS, Case, Row, gaussian


def cases() -> Iterator[Case]:
    for taps in (19, 25, 33, 35, 49, 65, 67, 97):
        yield Case(f"Passes of {taps}", gaussian(taps))
    for taps in (33, 65, 97):
        name, spec = f"Passes of {taps}", gaussian(taps)
        holes = replace(spec, options={"missing": library.IGNORE})
        yield Case(f"{name}, masked", holes, neighbour=name)
        yield Case(f"{name}, float64", spec, dtype="float64", neighbour=name)
        yield Case(f"{name}, uint16 to float", spec, dtype="uint16", neighbour=name)
        yield Case(f"{name}, 384³ × 3", spec, VECTORS, neighbour=name)
        yield Case(f"{name}, 8192²", spec, PLANE, neighbour=name)


def rows() -> Iterator[Row]:
    return map(on_device.run, cases())
