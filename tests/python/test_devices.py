"""The arrays of CuPy and PyTorch."""

import runpy
from pathlib import Path

import numpy as np
import paraconv
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

FIELD = np.random.default_rng(7).random((30, 40, 50), "f4")
WANTED = ndimage.gaussian_filter(FIELD, 2)
pytestmark = pytest.mark.usefixtures("gpu")


def test_cupy_arrays_are_filtered_where_they_lie():
    cupy = pytest.importorskip("cupy")
    field, reports = cupy.asarray(FIELD), []
    out = cupy.zeros((50, 40, 60), "f4")[..., ::-2]
    assert paraconv.convolve(field.T, sigma=2, out=out, report=reports.append) is out
    assert (reports[0].gpu, reports[0].bytes_uploaded) == (0, 0)
    assert_allclose(out.get().T, WANTED, 1e-5)
    for name, arguments in (("sobel", ()), ("gaussian_laplace", (1,)), ("uniform_filter", (4,))):
        for values in (FIELD, FIELD[:1] * (1 + 2j)):
            found = getattr(paraconv.ndimage, name)(cupy.asarray(values), *arguments)
            assert_allclose(found.get(), getattr(ndimage, name)(values, *arguments), 0, 1e-5)
    slopes = paraconv.derivatives(field, ["gradient", "gradient_magnitude", "vesselness"], sigma=2)
    for name, found in slopes.items():
        assert_allclose(
            found.get(), paraconv.derivatives(FIELD, name, sigma=2, device="cpu"), 0, 1e-4
        )
    mesh = paraconv.Mesh(np.moveaxis(np.indices(FIELD.shape), 0, -1))
    found = paraconv.convolve(field, sigma=2, mesh=mesh).get()
    assert_allclose(found[9:-9, 9:-9, 9:-9], WANTED[9:-9, 9:-9, 9:-9], 1e-4)


def test_cupy_work_follows_the_callers_stream():
    """The input is written only after a long wait on that stream."""
    cupy = pytest.importorskip("cupy")
    wait = cupy.RawKernel(
        'extern "C" __global__ void wait() { for (auto t = clock64(); clock64() - t < 4e8;); }',
        "wait",
    )
    source, field = cupy.asarray(FIELD), cupy.zeros(FIELD.shape, "f4")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        paraconv.convolve(field, sigma=2)
        wait((1,), (1,), ())
        field[...] = source
        found = paraconv.convolve(field, sigma=2)
        assert not stream.done
        assert_allclose(found.get(), WANTED, 1e-5)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_tensors(device):
    torch = pytest.importorskip("torch")
    source = torch.tensor(FIELD, device=device)
    field = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)
        field.copy_(source)
        found = paraconv.convolve(field.permute(1, 2, 0), sigma=2)
        assert found.device == field.device
        assert_allclose(found.cpu().permute(2, 0, 1), WANTED, 1e-5)
        edges = paraconv.ndimage.laplace(100 * field, output="i2").cpu()
        assert_allclose(edges, ndimage.laplace(100 * FIELD), 0, 0.501)
    with pytest.raises(paraconv.Error, match="detach"):
        paraconv.convolve(source.requires_grad_(), sigma=2)


def test_the_example():
    pytest.importorskip("cupy")
    runpy.run_path(Path(__file__).parents[2] / "examples" / "python" / "smooth_cupy.py")
