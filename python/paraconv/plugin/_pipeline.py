"""What the algorithms share: properties, VTK's requests, and messages."""

from __future__ import annotations

import re
from typing import Any, ClassVar

import numpy as np
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringArray
from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Keys
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from ..c import Error
from . import _data, _properties
from ._data import Result, needs_compiled


def _leaves(tree: Any) -> list[Any]:
    cursor, found = tree.NewIterator(), []
    cursor.InitTraversal()
    while not cursor.IsDoneWithTraversal():
        found.append(cursor.GetCurrentDataObject())
        cursor.GoToNextItem()
    return found


def _single(given: Any) -> Any:
    """The data set, which may be the only one of a tree that has points. None if it is empty."""
    ranks = vtkMultiProcessController.GetGlobalController()
    if ranks is not None and ranks.GetNumberOfProcesses() > 1:
        raise needs_compiled("A run on several ranks")
    leaves = _leaves(given) if given.IsA("vtkDataObjectTree") else [given]
    for leaf in leaves:
        if not leaf.IsA("vtkDataSet"):
            raise needs_compiled(f"A {leaf.GetClassName()}")
    leaves = [leaf for leaf in leaves if leaf.GetNumberOfPoints()]
    if len(leaves) > 1:
        raise needs_compiled("Unless you apply Merge Blocks first, an input of several blocks")
    return leaves[0] if leaves else None


def _place(output: Any, given: Any, data: Any, made: Any) -> None:
    """Makes `output` like `given`, with `made` for `data`."""
    if data is given:
        output.ShallowCopy(made)
        return
    output.CopyStructure(given)
    output.GetFieldData().ShallowCopy(given.GetFieldData())
    cursor = given.NewIterator()
    cursor.InitTraversal()
    while cursor.GetCurrentDataObject() is not data:
        cursor.GoToNextItem()
    output.SetDataSet(cursor, made)


def _cropped(extent: Any, before: Any, after: Any) -> list[int]:
    """By as much as an array [z, y, x] has shrunk. An even kernel takes less from below."""
    lost = [before[2 - a] - after[2 - a] for a in range(3)]
    return [
        n
        for a in range(3)
        for n in (extent[2 * a] + lost[a] // 2, extent[2 * a + 1] - (lost[a] + 1) // 2)
    ]


class Algorithm(VTKPythonAlgorithmBase):
    """A subclass that has a proxy's name gets that proxy's properties."""

    properties: ClassVar[dict[str, _properties.Property]] = {}
    _pvsm_proxy_xml: ClassVar[str]  # which ParaView looks for
    gives_table = False

    def __init_subclass__(cls) -> None:
        if cls.__name__ in _properties.PROXIES:
            cls._pvsm_proxy_xml = _properties.xml_of(cls.__name__)
            cls.properties = _properties.properties_of(cls.__name__)
            for each in cls.properties.values():
                for command, method in each.commands():
                    setattr(cls, command, method)

    def __init__(self, **settings: Any) -> None:
        ports = 1 + ("KernelArray" in self.properties)
        kind = "vtkTable" if self.gives_table else "vtkDataObject"
        super().__init__(ports, "vtkDataObject", 1, kind)
        self.settings = {name: each.default for name, each in self.properties.items()}
        self.warnings: list[str] = []
        self.lines: list[str] = []
        self.announced: list[int] | None = None
        for name, value in settings.items():
            self.set(name, value)

    def set(self, name: str, value: Any) -> None:
        """Sets a property by its name in ParaView."""
        if name not in self.properties:
            raise TypeError(f"{type(self).__name__} has no property {name!r}.")
        value = self.properties[name].value_of(value)
        if self.settings[name] != value:
            self.settings[name] = value
            self.Modified()

    def SelectArray(self, index: int, _port: int, _link: int, association: int, name: str) -> None:
        (selector,) = (p.name for p in self.properties.values() if p.index == index)
        self.set(selector, (association, name))

    def warn(self, text: str) -> None:
        self.warnings += [text] * (text not in self.warnings)

    def results(self, data: Any, made: Any) -> list[Result]:
        """May also change the fields of `made`, which is a shallow copy of `data` or a table."""
        raise NotImplementedError

    def foreseen(self, inputs: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The shape that Crop leaves of a grid's points."""
        return shape

    def RequestDataObject(self, _request: Any, inputs: Any, outputs: Any) -> int:
        given, info = vtkDataObject.GetData(inputs[0]), outputs.GetInformationObject(0)
        made = vtkDataObject.GetData(info)
        if not self.gives_table and (made is None or made.GetClassName() != given.GetClassName()):
            info.Set(vtkDataObject.DATA_OBJECT(), given.NewInstance())
        return 1

    def RequestInformation(self, _request: Any, inputs: Any, outputs: Any) -> int:
        info, self.announced = outputs.GetInformationObject(0), None
        extent = inputs[0].GetInformationObject(0).Get(Keys.WHOLE_EXTENT())
        if self.gives_table:
            info.Remove(Keys.WHOLE_EXTENT())
        elif extent and _data.is_structured(vtkDataObject.GetData(inputs[0])):
            shape = _data.shape_of(extent, False)
            try:
                self.announced = _cropped(extent, shape, self.foreseen(inputs, shape))
            except Error:
                return 1  # RequestData meets it again, and says so
            info.Set(Keys.WHOLE_EXTENT(), self.announced, 6)
        return 1

    def RequestUpdateExtent(self, _request: Any, inputs: Any, _outputs: Any) -> int:
        for info in (port.GetInformationObject(0) for port in inputs):
            if info.Has(Keys.WHOLE_EXTENT()):
                info.Set(Keys.UPDATE_EXTENT(), info.Get(Keys.WHOLE_EXTENT()), 6)
        return 1

    def execute(self, given: Any, output: Any) -> None:
        data = _single(given)
        if data is None:
            return
        made = output if self.gives_table else data.NewInstance()
        if not self.gives_table:
            made.ShallowCopy(data)
        results = self.results(data, made)
        if results and _data.is_structured(data):
            self._crop(made, results[0], data is given)
        _data.add_results(made, results)
        report = vtkStringArray()
        report.SetName("ConvolutionReport")
        for line in dict.fromkeys(self.lines):
            report.InsertNextValue(line)
        if self.lines:
            made.GetFieldData().AddArray(report)
        if not self.gives_table:
            _place(output, given, data, made)

    def _crop(self, grid: Any, result: Result, is_announced: bool) -> None:
        extent = list(grid.GetExtent())
        before = _data.shape_of(extent, result.cells)
        if np.prod(result.values.shape[:-1]) != np.prod(before):
            extent = _cropped(extent, before, result.values.shape)
            if is_announced and self.announced not in (None, extent):
                raise needs_compiled("Crop with a kernel that the grid's coordinates size")
            grid.Crop(extent)

    def RequestData(self, _request: Any, inputs: Any, outputs: Any) -> int:
        output, window = vtkDataObject.GetData(outputs), vtkOutputWindow.GetInstance()
        self.warnings, self.lines = [], []
        try:
            self.execute(vtkDataObject.GetData(inputs[0]), output)
        except (Error, MemoryError) as error:
            text = re.sub(r"axis ([012])\b", lambda found: "zyx"[int(found[1])], str(error))
            window.DisplayErrorText(f"{type(self).__name__}: {text or 'Out of memory.'}\n")
            output.Initialize()
            return 0
        for text in self.warnings:
            window.DisplayWarningText(f"{type(self).__name__}: {text}\n")
        return 1
