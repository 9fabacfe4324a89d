"""Runs the release's C suite, and compares the bits of its results with the stored ones.

    suite.py run PROGRAM cpu|gpu FOUND    writes a hash for each test and kind of result to FOUND
    suite.py compare FOUND STORED

The stored hashes come from the release's own library: run with LD_PRELOAD naming it.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path

SKIPPED = 77

# Hashes that have changed since, by "test kind" or by kind, each with the reason.
CHANGED = {
    "stress": "Subfilter stress is summed as centred moments, which do not cancel.",
    "low_pass_ratio": "It is NaN where its weights have cancelled.",
    "wide": "Boxes from 65 taps on, and other lines from 130 on, are summed in runs.",
    "cpu_fft": "The CPU's FFT is ducc0's, and serves double too.",
    "missing.renormalised_kernels_never_use_fft direct": "Masks go through an FFT.",
}

# The same, on the GPU alone.
SHARED_PASS = "Two axes share a pass in double, which rounds a boundary value otherwise."
CHANGED_ON_GPU = {
    "missing.nan_reaches_exactly_the_kernels_box direct": SHARED_PASS,
    "world.stretched_smoothing direct": SHARED_PASS,
    "missing.holes_are_ignored_or_filled direct": "A masked residual takes the mean in float.",
}

# Devices that round alike.
FAMILIES = {"AVX-512": "x86 with FMA", "AVX2": "x86 with FMA", "H100": "Hopper", "H200": "Hopper"}


def family(device):
    return next((name for part, name in FAMILIES.items() if part in device), device)


def run(program, device, found):
    Path(found).unlink(missing_ok=True)
    suite = subprocess.run([program, device], stdout=subprocess.PIPE, text=True)
    devices, rows, hashes = set(), [], Counter()
    for line in suite.stdout.splitlines():
        word, _, rest = line.partition(" ")
        if word == "device":
            devices.add(family(rest))
        elif word == "hash":
            kind, value = rest.split()
            hashes[kind] += int(value, 16)  # in any order, as some tests have threads
        else:
            print(line)
        if word in ("ok", "FAILED"):
            name = rest.split()[0].rstrip(":")
            rows += [f"{name} {kind} {value % 2**64:016x}" for kind, value in hashes.items()]
            hashes.clear()
    if suite.returncode == 0:
        Path(found).write_text("\n".join([", ".join(sorted(devices)), *sorted(rows), ""]))
    return suite.returncode


def compare(found, stored):
    if not Path(found).exists():
        print("The suite has not run on this device.")
        return SKIPPED
    (device, *rows), (stored_device, *stored_rows) = (
        Path(path).read_text().splitlines() for path in (found, stored)
    )
    if device != stored_device:
        print(f"The hashes are for {stored_device}, and this is {device}.")
        return SKIPPED
    changed = CHANGED | (CHANGED_ON_GPU if device == "Hopper" else {})
    due = [
        row
        for row in stored_rows
        for name, kind, _ in [row.split()]
        if not {kind, f"{name} {kind}"} & changed.keys()
    ]
    wrong = sorted(set(due) - set(rows))
    print(*(f"changed: {row}" for row in wrong), sep="\n")
    print(f"{len(due) - len(wrong)} of {len(due)} hashes are unchanged")
    return 1 if wrong or not due else 0


sys.exit({"run": run, "compare": compare}[sys.argv[1]](*sys.argv[2:]))
