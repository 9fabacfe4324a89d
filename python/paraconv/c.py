"""The C interface through ctypes, which releases the GIL in each call.

The build describes the headers in interface.json. Names are theirs, without `paraconv_`.
"""

from __future__ import annotations

import ctypes
import json
import weakref
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
_INTERFACE = json.loads((FOLDER / "interface.json").read_text())
_PLAIN = {"pointer": ctypes.c_void_p, "string": ctypes.c_char_p, "void": None}
ENUMS: dict[str, dict[str, int]] = _INTERFACE["enums"]


class Error(ValueError, RuntimeError):
    """A call was refused, or failed. The message names the cause."""


@cache
def struct(name: str) -> Any:
    members = [(member, _type(kind)) for member, kind in _INTERFACE["structs"][name]]
    return type(name, (ctypes.Structure,), {"_fields_": members, "__slots__": ()})


def _type(kind: Any) -> Any:
    if isinstance(kind, list):
        return _type(kind[0]) * kind[1]
    if kind in _INTERFACE["structs"]:
        return struct(kind)
    if kind in _PLAIN:
        return _PLAIN[kind]
    return getattr(ctypes, "c_" + (kind if kind == "size_t" else kind.removesuffix("_t")))


def new(name: str, /, **members: Any) -> Any:
    """A struct, with its `struct_size` set."""
    made = struct(name)()
    for member, value in members.items():
        try:
            setattr(made, member, value)
        except (TypeError, RuntimeError, IndexError):
            raise Error(f"The {member.replace('_', ' ')} cannot be {value!r}.") from None
    if hasattr(made, "struct_size"):
        made.struct_size = ctypes.sizeof(made)
    return made


def spelled(name: str) -> str:
    """The library's form of a name in ParaView's panel."""
    return str(name).lower().replace(" ", "_").replace("-", "_")


@lru_cache(256)
def choice(enum: str, name: str) -> int:
    """The number of a value, which may be spelled as in ParaView's panel."""
    try:
        return ENUMS[enum][spelled(name)]
    except KeyError:
        raise Error(f"Unknown {enum} {name!r}. Choose from {', '.join(ENUMS[enum])}.") from None


@cache
def _library(mpi: bool) -> ctypes.CDLL:
    path = FOLDER / "libparaconv.so"
    if mpi:
        path = path.with_name("libparaconv_mpi.so")
        if not path.exists():
            raise Error("This ParaConv was built without MPI. Install it from source, beside one.")
    return ctypes.CDLL(str(path))


@cache
def function(name: str) -> Any:
    found = getattr(_library(name.startswith("mpi_")), f"paraconv_{name}")
    found.restype, *found.argtypes = map(_type, _INTERFACE["functions"][name])
    return found


def call(name: str, *arguments: Any) -> None:
    """Calls a function that returns a status, with its last argument, the error, added."""
    error = struct("error")()
    if function(name)(*arguments, ctypes.byref(error)):
        raise Error(error.message.decode(errors="replace"))


class Handle(ctypes.c_void_p):
    """An object of the library, which is destroyed with its last reference."""

    def __init__(self, kind: str, *arguments: Any) -> None:
        call(f"{kind}_create", *arguments, ctypes.byref(self))
        destroy = function("plan_destroy" if kind == "mesh_plan" else f"{kind}_destroy")
        self.close = weakref.finalize(self, destroy, self.value)
        self.close.atexit = False  # CUDA and MPI may be gone then
