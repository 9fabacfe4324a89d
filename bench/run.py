#!/usr/bin/env python3
"""Checks and times ParaConv, its peers and the limits of the GPU, in one run.

Needs CuPy, PyTorch, NPP and Matplotlib; pvbatch for the filter's Update; and vtk, halide,
opencv-python-headless and gcm-filters as peers. Writes results.json, results.md and two charts.
"""

import argparse
import importlib
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import report

HERE = Path(__file__).resolve().parent
ON_DEVICE = ("headline", "masked", "cliffs", "crossover", "tuning")
PARTS = ("update", "mesh_update", *ON_DEVICE, "stress", *report.MORE, "sweeps")


def announce(step: str) -> None:
    print(time.strftime("%X"), step, file=sys.stderr, flush=True)


def in_paraview(pvbatch: str, build: Path, script: str, *options: str) -> dict[str, float]:
    plugin = next(build.glob("lib/paraview-*/plugins/ParaConv/ParaConv.so"))
    command = [*shlex.split(pvbatch), os.path.relpath(HERE / script), os.path.relpath(plugin)]
    output = subprocess.run([*command, *options], check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(output.stdout.splitlines()[-1])


def time_update(pvbatch: str, build: Path) -> dict[str, float]:
    found: dict[str, float] = {}
    for options in (["--cuda-start"], [], ["--apply"]):
        found |= in_paraview(pvbatch, build, "update.py", *options)
    return found


def measure_all(parts: list[str], pvbatch: str, build: Path) -> dict[str, Any]:
    sys.path.insert(0, str(build.resolve() / "python"))
    # Only now can the package be found.
    import cupy as cp
    import measure
    import on_device

    results: dict[str, Any] = {
        "gpu": cp.cuda.runtime.getDeviceProperties(0)["name"].decode(),
        "cores": len(os.sched_getaffinity(0)),
        "cupy": cp.__version__,
        "fma_per_ms": measure.fma_per_ms(),
    }
    if "update" in parts:
        announce("the filter's Update")
        results["update"] = time_update(pvbatch, build) | {
            "pinned": measure.pinned_both_ways_ms(on_device.CUBE),
            "CuPy": measure.cupy_host_to_host_ms(on_device.CUBE),
        }
    if "mesh_update" in parts:
        announce("the filter's Update on a mesh")
        results["mesh_update"] = in_paraview(pvbatch, build, "mesh_update.py")
    for part in (part for part in ON_DEVICE if part in parts):
        results[part] = []
        for case in getattr(on_device, part)():
            announce(case.name)
            results[part].append(on_device.run(case, with_peers=part == "headline"))
            cp.get_default_memory_pool().free_all_blocks()
    if "stress" in parts:
        announce("subfilter stress")
        results["stress"] = list(on_device.stress())
    for part in (part for part in report.MORE if part in parts):
        announce(report.MORE[part])
        results[part] = list(importlib.import_module(f"rows_{part}").rows())
        cp.get_default_memory_pool().free_all_blocks()
    if "sweeps" in parts:
        announce("sweeps")
        results["sweeps"] = list(importlib.import_module("rows_wide").sweeps())
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--output", type=Path, help="a folder; BUILD/bench by default")
    parser.add_argument("--pvbatch", default="pvbatch", help="the command that starts it")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--results", type=Path, help="report on this results.json instead")
    arguments = parser.parse_args()
    output = arguments.output or arguments.build / "bench"
    output.mkdir(parents=True, exist_ok=True)
    if arguments.results:
        results = json.loads(arguments.results.read_text())
    else:
        # Other parts are judged against the headline cases.
        parts = (
            ["headline", *arguments.only]
            if {"masked", "cliffs"} & {*arguments.only}
            else arguments.only
        )
        results = measure_all(parts, arguments.pvbatch, arguments.build)
    (output / "results.json").write_text(json.dumps(results, indent=1))
    text = report.markdown(results)
    (output / "results.md").write_text(text)
    print(text)
    if "headline" in results:
        report.chart(results, output / "speed.png")
    if "sweeps" in results:
        report.sweep_chart(results, output / "sweeps.png")


if __name__ == "__main__":
    main()
