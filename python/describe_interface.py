"""Writes what the public headers declare as JSON, from which `paraconv.c` makes its ctypes.

Usage: describe_interface.py C_COMPILER OUTPUT HEADER...
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast

# These stand in for the system's headers, which pycparser cannot read.
SCALARS = ("size_t", "uint8_t", "int32_t", "uint32_t", "int64_t", "uint64_t")
PRELUDE = "".join(f"typedef int {name};" for name in SCALARS) + "typedef void *MPI_Comm;\n"


def parse(compiler: str, headers: list[str]) -> Any:
    text = re.sub(r"#include .*", "", "".join(Path(h).read_text("utf-8") for h in headers))
    command = [compiler, "-E", "-P", "-undef", "-nostdinc", "-"]
    return CParser().parse(subprocess.check_output(command, input=PRELUDE + text, text=True))


def short(name: str) -> str:
    return name.lower().removeprefix("paraconv_")


def type_of(node: Any, aliases: dict[str, Any]) -> Any:
    """A name, or the type and the length of an array."""
    if isinstance(node, c_ast.ArrayDecl):
        return [type_of(node.type, aliases), int(node.dim.value)]
    if isinstance(node, c_ast.PtrDecl):
        names = getattr(node.type.type, "names", None)
        return "string" if names == ["char"] else "pointer"
    name = short(node.type.names[0])
    return aliases.get(name, name)


def describe(tree: Any) -> dict[str, Any]:
    enums, structs, functions = {}, {}, {}
    aliases: dict[str, Any] = {}
    for node in tree.ext:
        name, inner = short(node.name or ""), node.type.type if node.name else None
        if isinstance(node.type, c_ast.FuncDecl):
            given = [p.type for p in node.type.args.params if p.name]
            kinds = [
                "pointer" if isinstance(p, c_ast.ArrayDecl) else type_of(p, aliases) for p in given
            ]
            functions[name] = [type_of(inner, aliases), *kinds]
        elif isinstance(node.type, c_ast.PtrDecl):
            aliases[name] = "pointer"
        elif isinstance(inner, c_ast.Enum):
            values = {short(e.name): int(e.value.value) for e in inner.values.enumerators}
            firsts = {key.partition("_")[0] for key in values}
            shared = len(firsts.pop()) + 1 if len(firsts) == 1 else 0
            enums[name] = {key[shared:]: value for key, value in values.items()}
            aliases[name] = "int"
        elif isinstance(inner, c_ast.Struct) and inner.decls:
            structs[name] = [[m.name, type_of(m.type, aliases)] for m in inner.decls]
    return {"enums": enums, "structs": structs, "functions": functions}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(describe(parse(sys.argv[1], sys.argv[3:]))))
