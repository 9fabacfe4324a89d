"""The properties of xml/, which the build puts beside this file: their defaults and commands."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

TYPES = {"IntVectorProperty": int, "DoubleVectorProperty": float, "StringVectorProperty": str}


def _for_python(root: Element) -> Element:
    """Leaves out what needs the compiled plugin's classes."""
    for parent in list(root.iter()):
        for child in list(parent):
            if child.tag == "InitializationHelper" or child.get("type", "").startswith("ParaConv"):
                parent.remove(child)
    for selector in root.iterfind(".//*[@default_values='0;0;0;0;']"):
        selector.set(
            "default_values", ";0;0;0;"
        )  # without arrays, ParaView takes the first as a name
    for proxy in root.iter("SourceProxy"):
        proxy.set("class", f"{__package__}.{proxy.get('name')}")
        proxy.set("si_class", "vtkSIPythonSourceProxy")
    return root


_FILES = sorted((Path(__file__).parent / "xml").glob("*.xml"))
_ROOTS = [_for_python(ElementTree.parse(path).getroot()) for path in _FILES]
PROXIES = {proxy.attrib["name"]: root for root in _ROOTS for proxy in root.iter("SourceProxy")}


class Property:
    """Its value is a number, a text, or a list of them. An enumeration's is its text, and an
    array's is its association and its name."""

    def __init__(self, element: Element) -> None:
        self.attributes, self.name = element.attrib, element.attrib["name"]
        self.texts = {int(e.attrib["value"]): e.attrib["text"] for e in element.iter("Entry")}
        self.selects = element.get("command") == "SelectArray"
        self.repeats = "repeat_command" in element.attrib
        self.count = int(element.get("number_of_elements", 0))
        text, kind = element.get("default_values", ""), TYPES[element.tag]
        words = (
            [text]
            if kind is str and self.count == 1
            else text.split(element.get("default_values_delimiter"))
        )
        self.index = int(words[0] or 0) if self.selects else None
        self.default = self.value_of(words[3:] if self.selects else list(map(kind, words)))

    def value_of(self, given: Any) -> Any:
        values = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
        if self.selects:
            association, name = [0, *values][-2:]
            return str(association).upper() in ("1", "CELLS"), "" if name in (
                None,
                "None",
            ) else name
        values = ["" if v is None else self.texts.get(v, v) for v in values]  # as ParaView sends ""
        if self.repeats:
            return values
        if len(values) not in (1, self.count):
            raise ValueError(f"{self.name} takes {self.count} values, not {len(values)}.")
        return values[0] if self.count == 1 else values * (self.count // len(values))

    def commands(self) -> Iterator[tuple[str, Callable[..., Any]]]:
        def assign(algorithm: Any, *values: Any) -> None:
            algorithm.set(self.name, values[0] if len(values) == 1 else values)

        def append(algorithm: Any, value: Any) -> None:
            algorithm.set(self.name, [*algorithm.settings[self.name], value])

        if self.repeats:
            yield self.attributes["command"], append
            yield self.attributes["clean_command"], lambda algorithm: algorithm.set(self.name, [])
        elif not self.selects:
            yield self.attributes["command"], assign


def properties_of(proxy: str) -> dict[str, Property]:
    elements = [
        e for e in PROXIES[proxy].iter() if e.tag in TYPES and not e.get("information_only")
    ]
    return {p.name: p for p in map(Property, elements)}


def xml_of(proxy: str) -> str:
    return ElementTree.tostring(PROXIES[proxy], "unicode")
