"""Arrays in pieces: Dask's chunks, and the blocks of MPI ranks."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import c
from ._arrays import Array, kind_of
from ._contexts import AUTOMATIC
from ._jobs import Piece, run
from ._plans import Task, plan_for
from ._ranks import gathered

PERIODIC = {c.choice("boundary", name) for name in ("periodic", "periodic_shared_end")}


def _run_chunk(task: Task, names: list[str], axes: Any, *blocks: Array, block_id: Any) -> Any:
    """`axes` has the edges of the chunks, the depth and whether it wraps, for each filtered one."""
    shape = blocks[0].shape
    spans = [(size, 0, 0, size) for size in shape]
    for a, (edges, depth, wraps) in axes.items():
        begin, end = edges[block_id[a]], edges[block_id[a] + 1]
        spans[a] = (edges[-1], begin - depth * (wraps or begin > 0), begin, end)
    kind = kind_of(blocks[0])
    inputs = {name: kind.take(block, blocks[0]) for name, block in zip(names, blocks)}
    return run(task, inputs, Piece(*zip(*spans)))


def run_lazily(task: Task, inputs: dict[str, Array]) -> dict[str, Array]:
    """Each chunk is a job on the whole domain, so boundaries act at its edges alone. A sweep gives
    the list of its chunks' results."""
    da, field = sys.modules["dask.array"], inputs["input"]
    task = task._replace(device=task.device._replace(threads=task.device.threads or 1))
    types = tuple((name, array.dtype) for name, array in inputs.items())
    if np.isnan(field.shape).any():
        raise c.Error("The chunks' sizes are unknown. Call compute_chunk_sizes() first.")
    plan = plan_for(task, field.shape, tuple(range(field.ndim))[::-1], types)
    chunks, axes = list(field.chunks), {}
    if task.channel is not None:
        chunks[task.channel] = (field.shape[task.channel],)
    for a, rule in zip(task.axes, dict(task.options)["boundary"]):
        size, depth = field.shape[a], plan.halo[a] + 1  # Shared End reads one sample further
        whole = plan.is_global or task.mesh or depth >= size
        chunks[a] = (size,) if whole else da.overlap.ensure_minimum_chunksize(depth, chunks[a])
        edges = np.cumsum([0, *chunks[a]]).tolist()
        axes[a] = (edges, depth * (len(chunks[a]) > 1), rule in PERIODIC)
    depths = {a: axes[a][1] if a in axes else 0 for a in range(field.ndim)}
    rules = {a: "periodic" if depths[a] and axes[a][2] else "none" for a in depths}
    blocks = []
    for array in inputs.values():
        own = [(1,) if n == 1 else sizes for n, sizes in zip(array.shape, chunks)]
        blocks.append(da.overlap.overlap(array.rechunk(tuple(own)), depths, rules))

    def paraconv(*arrays: Array, block_id: Any = None) -> Any:
        return _run_chunk(task, [name for name, _ in types], axes, *arrays, block_id=block_id)

    ones = tuple((1,) * len(sizes) for sizes in chunks)
    results = da.map_blocks(paraconv, *blocks, chunks=ones, meta=np.empty([0] * field.ndim, object))
    if task.operation == "sweep":
        return {"chunks": da.compute(*results.to_delayed().ravel())}
    for a, (edges, _, _) in axes.items():
        chunks[a] = tuple(np.diff(np.clip(edges, plan.begin[a], plan.end[a])).tolist())
    return {name: _picked(results, name, task, plan, chunks, field._meta) for name in task.outputs}


def _pick(results: dict[str, Array], name: str, lacking: Any) -> Array:
    return np.expand_dims(results[name], lacking)


def _picked(results: Array, name: str, task: Task, plan: Any, chunks: Any, meta: Array) -> Array:
    (dtype, count), ndim = plan.ports[name], results.ndim
    sizes, index = dict(enumerate(chunks)), range(len(plan.output_shape(name, results.shape)[0]))
    if task.channel is not None:
        sizes[task.channel] = (count,)
    lacking = (task.channel,) if len(index) < ndim else ()
    picked = sys.modules["dask.array"].blockwise(
        *(_pick, range(max(len(index), ndim)), results, range(ndim)),
        *(name, None, lacking, None),
        new_axes={ndim: count} if len(index) > ndim else {},
        adjust_chunks=sizes,
        meta=np.empty_like(meta, dtype, shape=[0] * max(len(index), ndim)),
    )
    return picked.squeeze(lacking)


def piece_of_rank(comm: Any, task: Task, field: Array, start: Sequence[int] | None) -> Piece:
    """Collective. Without `start`, the ranks' blocks follow each other along the first axis."""
    mine = (tuple(field.shape), kind_of(field).dtype(field), start, task._replace(device=AUTOMATIC))
    shapes, dtypes, starts, tasks = zip(*gathered(comm, mine))
    if len({(len(s), d, b is None, t) for s, d, b, t in zip(shapes, dtypes, starts, tasks)}) > 1:
        raise c.Error("The ranks differ in their settings, or in their arrays' types or axes.")
    spatial = [a for a in range(field.ndim) if a != task.channel]
    if len(spatial) != len(task.axes):
        raise c.Error("With `comm`, each axis but the channel axis must be among `axes`.")
    sizes, begins = np.array(shapes), np.zeros_like(shapes)
    if start is None:
        begins[:, spatial[0]] = np.cumsum(sizes[:, spatial[0]]) - sizes[:, spatial[0]]
    elif all(len(each) == len(spatial) and min(each) >= 0 for each in starts):
        begins[:, spatial] = starts
    else:
        raise c.Error(f"`start` needs {len(spatial)} indices of 0 or more on each rank.")
    begin, end = begins[comm.rank].tolist(), (begins + sizes)[comm.rank].tolist()
    return Piece(tuple((begins + sizes).max(0).tolist()), tuple(begin), tuple(begin), tuple(end))
