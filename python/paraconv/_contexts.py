"""Contexts: one for each thread and GPU, and one for each MPI communicator."""

from __future__ import annotations

import sys
import threading
from ctypes import byref
from functools import cache
from typing import Any, NamedTuple

from . import c


class Device(NamedTuple):
    choice: int = 0
    memory_limit: int = 0
    threads: int = 0


AUTOMATIC = Device()


class _Own(threading.local):
    def __init__(self) -> None:
        self.contexts: dict[int | None, tuple[Device, c.Handle]] = {}
        self.jobs: dict[Any, Any] = {}


own = _Own()


def _options(device: Device, gpu: int | None) -> Any:
    choice, limit, threads = device
    options = c.new("context_options", device=choice, memory_limit=limit, threads=threads)
    if gpu is not None:  # a host's rank n gets GPU n
        options.placement.rank_in_host, options.placement.ranks_in_host = gpu, gpu + 1
        options.gpu_sharers = 1
    return byref(options)


def context(device: Device, gpu: int | None = None) -> c.Handle:
    """For arrays on that GPU, or on the host."""
    before, handle = own.contexts.get(gpu, (None, None))
    if handle is None:
        handle = c.Handle("context", _options(device, gpu))
    elif before != device:
        c.call("context_configure", handle, _options(device, gpu))
    own.contexts[gpu] = device, handle
    return handle


@cache
def _attribute() -> int:
    return sys.modules["mpi4py.MPI"].Comm.Create_keyval()


def mpi_context(device: Device, comm: Any) -> c.Handle:
    """Collective. It lasts as long as the communicator, unless the device's settings change."""
    before, handle = comm.Get_attr(_attribute()) or (None, None)
    if handle is None or before != device:
        raw = sys.modules["mpi4py.MPI"]._handleof(comm)
        handle = c.Handle("mpi_context", raw, _options(device, None))
        comm.Set_attr(_attribute(), (device, handle))
    return handle


def transport_and_context(device: Device, gpu: int | None, comm: Any) -> tuple[Any, Any]:
    if comm is None:
        return None, context(device, gpu)
    handle = mpi_context(device, comm)
    return c.function("mpi_transport")(handle), c.function("mpi_engine")(handle)
