"""What the distributed tests share: sources, the serial result, and the comparison with it.

A test runs on rank 0 alone, or with --sym on every rank, and the pipelines on all ranks.
"""

import contextlib
import gc
import re

import grids
import numpy as np
import pieces
import probe
import support
from paraview import servermanager, simple
from pieces import DUPLICATE, GHOSTS, Delivery
from probe import RANK, RANKS


def source(delivery):
    """A source that delivers the synthetic grid."""
    start = f"import pieces, probe\nfrom pieces import Delivery\ndelivery = {delivery!r}\n"
    return simple.ProgrammableSource(
        OutputDataSetType=delivery.output_type(),
        Script=start + "pieces.produce(self, delivery)",
        ScriptRequestInformation=start + "pieces.inform(self, delivery, probe.RANK, probe.RANKS)",
    )


def create(name, upstream, **properties):
    """A filter on the device under test. Convolution takes no array that is not named."""
    if name.startswith("Convolution"):
        properties = {"PointDataArrays": [], "CellDataArrays": [], **properties}
    return getattr(simple, name)(Input=upstream, **{"Device": support.DEVICE, **properties})


def collect(proxy, ghosts=0, extent=None, read="probe.blocks"):
    """The blocks of all ranks, when each is asked for its piece, as `read` gives them."""
    consumer = simple.ProgrammableFilter(
        Input=proxy,
        OutputDataSetType="vtkTable",
        Script=f"import meshes, probe, spectra\nprobe.gather(self, {read})",
        RequestUpdateExtentScript=f"import probe\nprobe.ask(self, {ghosts}, {extent})",
    )
    consumer.UpdatePipeline()
    connection = servermanager.ActiveConnection
    if connection.IsRemote():
        table = servermanager.Fetch(consumer, 0)
    else:
        table = consumer.GetClientSideObject().GetOutputDataObject(0)
    blocks = probe.unpack(table, connection.GetNumberOfDataPartitions())
    simple.Delete(consumer)
    return blocks


def local(data):
    """A source of a data object that only this process will ask for."""
    producer = simple.TrivialProducer()
    producer.GetClientSideObject().SetOutput(data)
    return producer


def serial(proxy):
    """A pipeline's output when this process alone is asked for all of it."""
    algorithm = proxy.GetClientSideObject()
    algorithm.UpdatePiece(0, 1, 0)
    return probe.blocks(algorithm.GetOutputDataObject(0))[0]


def whole(delivery):
    """The source of the delivery's grid in one piece."""
    return local(pieces.grid(Delivery(delivery.kind, delivery.shape, blanked=delivery.blanked)))


def report(proxy):
    """Each rank's line of the report, as a dictionary."""
    lines = support.report(proxy.GetClientSideObject().GetOutputDataObject(0))
    return [dict(re.findall(r"(?:^|; )(\w+) ([^;]*)", line)) for line in lines]


def window(block, expected, cells=False):
    """Where a block's points or cells lie among the expected block's."""
    found = np.argwhere((expected.positions == block.positions[0, 0, 0]).all(-1))
    assert len(found) == 1, f"the point {block.positions[0, 0, 0]} is not in the serial result"
    sizes = block.positions.shape[:3]
    return tuple(slice(i, i + max(1, n - cells)) for i, n in zip(found[0], sizes, strict=True))


def owned(block, cells=True):
    """Which of a block's cells or points are no ghosts."""
    shape = [max(1, n - cells) for n in block.positions.shape[:3]]
    return block.arrays[cells].get(GHOSTS, np.zeros(shape, np.uint8)) & DUPLICATE == 0


def _assert_same_arrays(block, expected, cells, unchecked, tolerance):
    arrays, wanted = block.arrays[cells], expected.arrays[cells]
    part = window(block, expected, cells)
    assert set(arrays) - {GHOSTS} == set(wanted) - {GHOSTS}, (list(arrays), list(wanted))
    for name in set(wanted) - {GHOSTS, *unchecked}:
        assert arrays[name].dtype == wanted[name].dtype, name
        np.testing.assert_allclose(arrays[name], wanted[name][part], 0, tolerance, err_msg=name)
    hidden = wanted[GHOSTS][part] & pieces.HIDDEN[cells] if GHOSTS in wanted else 0
    np.testing.assert_array_equal(arrays.get(GHOSTS, 0) & pieces.HIDDEN[cells], hidden)


def _assert_ghost_depth(block, expected, depth):
    cells, inner = window(block, expected, True), np.argwhere(owned(block))
    for axis, part in enumerate(cells):
        first, end = part.start + inner[:, axis].min(), part.start + inner[:, axis].max() + 1
        assert part.start <= max(first - depth, 0), "too few ghost layers below"
        assert part.stop >= min(end + depth, owned(expected).shape[axis]), "too few above"
    around = tuple(
        slice(low, high + 2) for low, high in zip(inner.min(0), inner.max(0), strict=True)
    )
    points = np.zeros(block.positions.shape[:3], bool)
    points[around] = True
    np.testing.assert_array_equal(owned(block, False), points)


def assert_serial(blocks, expected, ghosts=0, owners=1, unchecked=(), tolerance=0):
    """The blocks hold the expected values, ghosts too, and each cell has `owners` owners."""
    count = np.zeros(owned(expected).shape, int)
    for block in blocks:
        np.testing.assert_array_equal(block.positions, expected.positions[window(block, expected)])
        for cells in (False, True):
            _assert_same_arrays(block, expected, cells, unchecked, tolerance)
        if ghosts:
            _assert_ghost_depth(block, expected, ghosts)
        # VTK may cut off a bare plane of points, whose cells are not the grid's.
        if np.squeeze(block.positions).ndim == np.squeeze(expected.positions).ndim:
            count[window(block, expected, True)] += owned(block)
    np.testing.assert_array_equal(count, owners)


class TestCase(support.TestCase):
    """Compares pipelines with their serial twins. Only rank 0 gives errors and warnings."""

    def setUp(self):
        gc.collect()  # a proxy that is freed amid an update would leave the ranks waiting
        super().setUp()

    def check(self, delivery, name="Convolution", ghosts=0, **properties):
        """The filter gives the serial bits on this delivery. Returns the filter."""
        expected = serial(create(name, whole(delivery), **properties))
        proxy = create(name, source(delivery), **properties)
        assert_serial(
            collect(proxy, ghosts),
            expected,
            ghosts if RANKS > 1 else 0,
            owners=RANKS if delivery.split == "replicated" else 1,
            unchecked=("f", "c") if delivery.stale else (),
        )
        return proxy

    @contextlib.contextmanager
    def assert_one_error(self, pattern):
        with self.assert_error(pattern) if RANK == 0 else support.capture() as messages:
            yield
        self.assertEqual(len(messages.errors), 1 if RANK == 0 else 0, messages.errors)

    def assert_one_warning(self, pattern):
        return self.assert_warning(pattern) if RANK == 0 else contextlib.nullcontext()


def why_no_gpu():
    """As support's, but every rank that runs the tests finds it out for itself."""
    with support.scratch_pipeline(), support.capture() as messages:
        row = local(grids.image({"f": grids.row([1.0, 2.0, 3.0])}))
        create("Convolution", row, PointDataArrays=["f"]).GetClientSideObject().UpdatePiece(0, 1, 0)
    return messages.errors[0] if messages.errors else None


def main():
    """Runs the calling script's tests."""
    support.why_no_gpu = why_no_gpu
    support.main()
