"""Cases whose input and output are on the device."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import check
import cupy as cp
import library
import measure
import numpy as np
from library import Filter

CUBE, PLANE, VECTORS = (512, 512, 512), (1, 8192, 8192), (384, 384, 384, 3)
BOUNDARIES = ["Mirror", "Nearest", "Periodic", "Periodic Shared End", "Constant", "Crop"]
BOUNDARIES += ["Renormalize", "Antisymmetric"]
Row = dict[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    spec: Filter
    shape: tuple[int, ...] = CUBE
    dtype: str = "float32"
    neighbour: str = ""  # the tuned case that it must not fall far behind


def gaussian(*taps: int) -> Filter:
    """With Truncate 4, sigma r/4 has radius r."""
    return Filter(size=tuple(n // 2 / 4 for n in taps * (3 // len(taps))))


def dense(*taps: int, **options: int) -> Filter:
    weights = np.random.default_rng(3).random((1,) * (3 - len(taps)) + taps)
    return Filter(library.CUSTOM, weights=weights / weights.sum(), options=options)


def headline() -> Iterator[Case]:
    for taps in (3, 5, 9, 17, 33, 65):
        yield Case(f"Gaussian {taps}", gaussian(taps))
    yield Case("Box 33", Filter(library.BOX, (33, 33, 33)))
    yield Case("LoG 17", Filter(library.LOG, (2, 2, 2)))
    yield Case("Gaussian 9, float64", gaussian(9), dtype="float64")
    yield Case("Gaussian 9, uint16 to float", gaussian(9), dtype="uint16")
    yield Case("Gaussian 9, 384³ × 3", gaussian(9), VECTORS)
    for taps in (3, 5, 7, 11, 31):
        yield Case(f"Dense {taps}³", dense(taps, taps, taps))
    yield Case("8192², Gaussian 17", gaussian(17), PLANE)
    for taps in (5, 15):
        yield Case(f"8192², dense {taps}²", dense(taps, taps), PLANE)


def masked() -> Iterator[Case]:
    yield Case("Gaussian 9, masked", replace(gaussian(9), options={"missing": library.IGNORE}))


def cliffs() -> Iterator[Case]:
    shapes = [(513, 511, 509), (16, 2048, 2048), (2048, 16, 2048), (2048, 2048, 16)]
    for shape in [*shapes, (1024,) * 3, (1400,) * 3]:
        yield Case("×".join(map(str, shape[::-1])), gaussian(9), shape, neighbour="Gaussian 9")
    for name, shape in (("XZ", (8192, 1, 8192)), ("YZ", (8192, 8192, 1))):
        yield Case(f"{name} plane", gaussian(17), shape, neighbour="8192², Gaussian 17")
    for count in (2, 6, 9):
        field = (384, 384, 384, count)
        yield Case(f"{count} components", gaussian(9), field, neighbour="Gaussian 9, 384³ × 3")
    for taps in ((5, 9, 13), (17, 5, 5), (5, 5, 17), (9, 9, 33), (33, 9, 9)):
        name = "Taps " + ", ".join(map(str, taps))
        yield Case(
            name, gaussian(*taps), neighbour="Gaussian 9" if max(taps) < 33 else "Gaussian 17"
        )
    for boundary in BOUNDARIES:
        yield Case(boundary, replace(gaussian(9), boundary=boundary), neighbour="Gaussian 9")
    for radius in range(1, 41):
        nearest = min((1, 2, 4, 8, 16, 32), key=lambda tuned: abs(np.log(tuned / radius)))
        yield Case(
            f"Radius {radius}", gaussian(2 * radius + 1), neighbour=f"Gaussian {2 * nearest + 1}"
        )


def crossover() -> Iterator[Case]:
    for taps in ((9,) * 3, (11,) * 3, (15,) * 3, (31, 31), (33, 33), (41, 41)):
        shape = CUBE if len(taps) == 3 else PLANE
        name = "×".join(map(str, taps))
        yield Case(f"{name}, direct", dense(*taps, direct_only=1), shape)
        yield Case(f"{name}, automatic", dense(*taps), shape)


def tuning() -> Iterator[Case]:
    for taps, shape in (((5, 5, 5), (256,) * 3), ((15, 15), (1, 4096, 4096))):
        for dtype in ("float32", "float64"):
            name = "×".join(map(str, taps)) + f" {dtype}"
            yield Case(f"{name}, automatic", dense(*taps), shape, dtype)
            for weights, source in product(library.STORAGES, ("global", "texture")):
                spec = dense(
                    *taps,
                    weights_storage=library.STORAGES[weights],
                    input_storage=library.STORAGES[source],
                )
                yield Case(f"{name}, weights {weights}, input {source}", spec, shape, dtype)
            for warps in (2, 32):
                yield Case(
                    f"{name}, {warps} warps", dense(*taps, warps_per_block=warps), shape, dtype
                )


def time_peers(case: Case, source: Any, result: Any, margin: int) -> dict[str, float]:
    import peers  # PyTorch takes seconds to load

    times = {}
    for name, work in peers.of(case.spec, source, result.dtype).items():
        check.check_peer(name, work(), result, margin)
        times[name] = measure.device_ms(work, 3)
    cp.fft.config.get_plan_cache().clear()
    return times


def run(case: Case, with_peers: bool = False) -> Row:
    source = measure.random_field(case.shape, case.dtype)
    if case.spec.options.get("missing"):
        source[source < 0.25] = cp.nan
    result = cp.full(case.shape, cp.nan, "float64" if case.dtype == "float64" else "float32")
    taps = check.weights_of(case.spec, case.shape[:3]).shape
    with ExitStack() as stack:
        work = library.Run(stack, case.spec, source, {"result": result})
        method = work.reported().method.decode()
        check.check(case.spec, source, result)
        ms = measure.device_ms(work)
    return {
        "name": case.name,
        "method": method,
        "ms": ms,
        "copy_ms": measure.copy_ms(source.nbytes + result.nbytes),
        "values": source.size,
        "taps": sum(n for n in taps if n > 1) if case.spec.weights is None else int(np.prod(taps)),
        "neighbour": case.neighbour,
        "peers": time_peers(case, source, result, max(taps)) if with_peers else {},
    }


def stress() -> Iterator[Row]:
    """Subfilter stress on the device, and then from and to pageable host memory."""
    import peers

    spec = replace(gaussian(9), boundary="Nearest", options={"operation": library.STRESS})
    velocity = measure.random_field(VECTORS)
    on_host = velocity.get()
    expected = peers.subfilter_stress(velocity, 1)

    def peer_from_host() -> object:
        return [out.get() for out in peers.subfilter_stress(cp.asarray(on_host), 1).values()]

    def ours_from_host(work: library.Run) -> dict[str, Any]:
        """Into fresh arrays, as the peer's are."""
        fresh = {name: np.empty(out.shape, "float32") for name, out in expected.items()}
        for name, out in fresh.items():
            setattr(work.job, name, library.view_of(out))
        work()
        return fresh

    with ExitStack() as stack:
        outputs = {name: cp.full_like(out, cp.nan) for name, out in expected.items()}
        resident = library.Run(stack, spec, velocity, outputs)
        streamed = library.Run(stack, spec, on_host, {})
        resident()
        for found in (outputs, ours_from_host(streamed)):
            for name, out in expected.items():
                if not float(cp.abs(cp.asarray(found[name]) - out).max()) <= 1e-5 * float(
                    cp.abs(out).max()
                ):
                    raise AssertionError(f"subfilter stress: the {name} is wrong")
        peer = measure.device_ms(lambda: peers.subfilter_stress(velocity, 1), 3)
        yield {
            "name": "Subfilter stress, on the device",
            "ms": measure.device_ms(resident),
            "peers": {"CuPy": peer},
        }
        ms, peer = (
            measure.wall_ms(lambda: ours_from_host(streamed), 3),
            measure.wall_ms(peer_from_host, 3),
        )
        yield {"name": "Subfilter stress, host to host", "ms": ms, "peers": {"CuPy": peer}}
