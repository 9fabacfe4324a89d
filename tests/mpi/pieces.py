"""One synthetic grid, and the ways in which a source may deliver it to the ranks.

Every rank imports this module, and a Programmable Source calls `inform` and `produce`.
"""

import dataclasses
import functools

import grids
import numpy as np
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Keys

START = np.array([-3, 2, 0])
SPACING = np.array([0.5, 0.25, 2.0])
ORIGIN = np.array([1.0, -2.0, 8.0])
GHOSTS = "vtkGhostType"
DUPLICATE = 1
HIDDEN = (2, 32)  # of points, of cells
STALE = 77  # what stored ghost layers hold where they are not to be trusted
CLASSES = {
    "image": "vtkImageData",
    "rectilinear": "vtkRectilinearGrid",
    "curvilinear": "vtkStructuredGrid",
}


@dataclasses.dataclass(frozen=True)
class Delivery:
    """The grid, and how it is cut up."""

    kind: str = "image"
    shape: tuple = (18, 15, 13)
    split: str = "blocks"  # or "slabs", "uneven", "first", "replicated"
    ghosts: int = 0
    stale: bool = False  # the ghost layers of the arrays f and c are wrong
    whole_extent: str = "global"  # or "own", "none"
    container: str = ""  # the class of a composite
    blocks: int = 9  # of a composite, dealt out to the ranks
    gap: int = -1  # a block that is left out
    local: bool = False  # each block has its own origin, and an extent from zero
    blanked: bool = False  # a ball in one corner
    soa: bool = False
    lacks_f: int = -1  # the rank without that array

    def output_type(self):
        """As the Programmable Source spells it."""
        return self.container.replace("MultiBlock", "Multiblock") or CLASSES[self.kind]


def _sample_counts(shape, cells):
    return tuple(max(1, n - cells) for n in shape)


@functools.cache
def fields(shape, cells, blanked=False):
    """The whole point or cell arrays, by name."""
    counts = _sample_counts(shape, cells)
    random = np.random.default_rng(int(cells))
    noise = random.normal(size=(*counts, 6))
    scalar, vector, density = ("c", "cv", "crho") if cells else ("f", "v", "rho")
    arrays = {
        scalar: noise[..., 0].astype(np.float32),
        vector: noise[..., 1:4],
        density: (1 + noise[..., 4] ** 2).astype(np.float32),
    }
    if not cells:
        arrays["holes"] = np.where(noise[..., 5] > 1, np.nan, noise[..., 5]).astype(np.float32)
        arrays["counts"] = random.integers(0, 1000, counts, np.int16)
    if blanked:
        ball = sum((index - 2) ** 2 for index in np.indices(counts)) < 12
        arrays[GHOSTS] = (ball * HIDDEN[cells]).astype(np.uint8)
    return arrays


def axes(shape):
    """The coordinates of the rectilinear grid: stretched, falling and even."""
    x, y, z = (np.arange(n, dtype=float) for n in shape)
    return [x + 0.05 * x**2, -y - 0.3 * np.sin(y), 0.5 * z]


def _window(begin, end, cells):
    return tuple(slice(b, max(b + 1, e - cells)) for b, e in zip(begin, end, strict=True))


def _arrays(delivery, held, owned, cells):
    whole = fields(delivery.shape, cells, delivery.blanked)
    arrays = {name: field[_window(*held, cells)].copy() for name, field in whole.items()}
    if delivery.ghosts:
        duplicate = np.ones(_sample_counts(held[1] - held[0], cells), np.uint8)
        duplicate[_window(owned[0] - held[0], owned[1] - held[0], cells)] = 0
        arrays[GHOSTS] = arrays.get(GHOSTS, 0) | duplicate
        if delivery.stale:
            arrays["c" if cells else "f"][duplicate == 1] = STALE
    return arrays


def grid(delivery, owned=None):
    """The grid over a box of points (begin, end) and its ghost layers; all of it by default."""
    shape = np.array(delivery.shape)
    begin, end = owned = owned or (0 * shape, shape)
    held = np.maximum(begin - delivery.ghosts, 0), np.minimum(end + delivery.ghosts, shape)
    points, cells = (_arrays(delivery, held, owned, cells) for cells in (False, True))
    start = 0 * shape if delivery.local else START + held[0]
    common = {"start": start.tolist(), "soa": delivery.soa}
    if delivery.kind == "image":
        origin = ORIGIN + SPACING * (START + held[0] - start)
        return grids.image(points, cells, SPACING, origin, **common)
    coordinates = [
        axis[part] for axis, part in zip(axes(shape), _window(*held, False), strict=True)
    ]
    if delivery.kind == "rectilinear":
        return grids.rectilinear(coordinates, points, cells, **common)
    x, y, z = np.meshgrid(*coordinates, indexing="ij")
    return grids.curvilinear(
        np.stack([x + 0.1 * z, y + 0.01 * x * x, z], -1), points, cells, **common
    )


def box(delivery, piece, count):
    """The points (begin, end) of a piece, or None if it is empty."""
    shape = np.array(delivery.shape)
    begin, end = 0 * shape, shape.copy()
    if delivery.split == "blocks":
        translator = vtkExtentTranslator()
        translator.SetWholeExtent([i for n in shape for i in (0, n - 1)])
        translator.SetNumberOfPieces(count)
        translator.SetPiece(piece)
        if not translator.PieceToExtent():
            return None
        extent = np.array(translator.GetExtent())
        return extent[::2], extent[1::2] + 1
    if delivery.split in ("slabs", "uneven"):
        cuts = np.linspace(0, shape[0] - 1, count + 1).astype(int)
        if delivery.split == "uneven":  # rank 0 is empty, and all but the last have one cell
            cuts[1:-1] = np.arange(count - 1)
        begin[0], end[0] = cuts[piece], cuts[piece + 1] + 1
        return (begin, end) if end[0] - begin[0] > 1 else None
    return (begin, end) if piece == 0 or delivery.split == "replicated" else None


def _composite(delivery, rank, ranks):
    """Rank 0 gets no block where there are more than two ranks."""
    blocks = {
        i: grid(delivery, box(delivery, i, delivery.blocks))
        for i in range(delivery.blocks)
        if i != delivery.gap and rank == (1 + i % (ranks - 1) if ranks > 2 else i % ranks)
    }
    composite = getattr(model, delivery.container)()
    if delivery.container == "vtkPartitionedDataSet":
        for i, block in enumerate(blocks.values()):
            composite.SetPartition(i, block)
    elif delivery.container == "vtkMultiBlockDataSet":
        for i in range(delivery.blocks):
            composite.SetBlock(i, blocks.get(i))
            composite.GetMetaData(i).Set(composite.NAME(), f"block {i}")
    else:
        composite.SetNumberOfPartitionedDataSets(delivery.blocks)
        for i, block in blocks.items():
            composite.SetPartition(i, 0, block)
    return composite


def inform(source, delivery, rank, ranks):
    """The source's information pass."""
    information = source.GetOutputInformation(0)
    information.Set(source.CAN_HANDLE_PIECE_REQUEST(), 1)
    if delivery.container or delivery.whole_extent == "none":
        return
    own = delivery.whole_extent == "own"
    begin, end = box(delivery, rank, ranks) if own else (0, np.array(delivery.shape))
    extent = np.stack([START + begin, START + end - 1], -1).ravel().tolist()
    information.Set(Keys.WHOLE_EXTENT(), extent, 6)
    information.Set(model.vtkDataObject.SPACING(), SPACING.tolist(), 3)


def produce(source, delivery):
    """The source's data pass. It ignores the ghost layers and the extent that are asked for."""
    information = source.GetOutputInformation(0)
    rank = information.Get(Keys.UPDATE_PIECE_NUMBER())
    ranks = information.Get(Keys.UPDATE_NUMBER_OF_PIECES())
    output = source.GetOutputDataObject(0)
    if delivery.container:
        output.ShallowCopy(_composite(delivery, rank, ranks))
    elif owned := box(delivery, rank, ranks):
        output.ShallowCopy(grid(delivery, owned))
        if rank == delivery.lacks_f:
            output.GetPointData().RemoveArray("f")
