"""Keeps the ranks of an mpi4py communicator in step, also when one alone is refused."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from .c import Error

Function = TypeVar("Function", bound=Callable[..., Any])


class _Elsewhere(Error):
    """Another rank's failure."""


def gathered(comm: Any, value: Any = None) -> list[Any]:
    """Each rank's value. It comes before any other collective step, as a rank may have failed."""
    values = [value] if comm is None else comm.allgather(value)
    for each in values:
        if isinstance(each, _Elsewhere):
            raise each
    return values


def comm_of(options: Any) -> Any:
    return options["mesh"].comm if options.get("mesh") else options.get("comm")


def collective(function: Function) -> Function:
    """A rank that fails tells the others at their next `gathered`."""

    @wraps(function)
    def together(*arguments: Any, **options: Any) -> Any:
        comm = comm_of(options)
        try:
            result = function(*arguments, **options)
        except Exception as error:
            if comm is not None and not isinstance(error, _Elsewhere):
                comm.allgather(_Elsewhere(f"Rank {comm.rank}: {error}"))
            raise
        gathered(comm)
        return result

    return cast(Function, together)
