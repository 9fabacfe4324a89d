"""The benchmark's targets, and its results as tables and a chart."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Results = dict[str, Any]
Row = dict[str, Any]


class Target(NamedTuple):
    copies: float | None = None  # at most this many device copies
    peak: float | None = None  # at least this percentage of the FMA peak
    speedup: float = 5  # at least this many times as fast as the fastest peer


TARGETS = {
    "Gaussian 3": Target(1.2),
    "Gaussian 5": Target(1.2),
    "Gaussian 9": Target(1.4),
    "Gaussian 17": Target(2.4),
    "Gaussian 33": Target(2.5),
    "Gaussian 65": Target(3.5),
    "Box 33": Target(speedup=6),
    "LoG 17": Target(speedup=6),
    "Gaussian 9, float64": Target(1.6, speedup=3.5),
    "Gaussian 9, uint16 to float": Target(1.6, speedup=6),
    "Gaussian 9, 384³ × 3": Target(1.6, speedup=7),
    "Dense 3³": Target(1.4),
    "Dense 5³": Target(peak=55),
    "Dense 7³": Target(peak=55),
    "Dense 11³": Target(speedup=1.5),
    "Dense 31³": Target(speedup=1.5),
    "8192², Gaussian 17": Target(1.5),
    "8192², dense 5²": Target(1.25, speedup=1.15),
    "8192², dense 15²": Target(peak=55, speedup=4),
}
CLIFF = 1.5

# The parts whose rows come from bench/rows_PART.py.
MORE = {
    "marches": "Stores, masks, lines and stretched axes",
    "passes": "Kernels of 19 to 97 taps",
    "wide": "Wide kernels",
    "dense": "Dense kernels",
    "moments": "Stress and variance",
    "scales": "The cutoff and the sweep",
    "imaging": "Derivatives and deconvolution",
    "meshes": "Meshes and the globe",
    "cpu": "On the CPU",
}


def at_most(value: float, limit: float | None, unit: str = "×") -> str:
    verdict = "" if limit is None else f" (≤ {limit:g}{'' if value <= limit else ', **missed**'})"
    return f"{value:.{0 if value > 99 else 2}f}{unit}{verdict}"


def at_least(value: float, limit: float, unit: str = "×") -> str:
    verdict = "" if value >= limit else ", **missed**"
    return f"{value:.{2 if value < 2 else 1}f}{unit} (≥ {limit:g}{verdict})"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def fastest_peer(row: Row) -> tuple[str, float]:
    return min(row["peers"].items(), key=lambda peer: peer[1])


def headline_rows(results: Results) -> Iterator[list[str]]:
    for row in results["headline"]:
        target, ms = TARGETS[row["name"]], row["ms"]
        limit = at_most(ms / row["copy_ms"], target.copies, "× copy")
        if target.peak:
            share = 100 * row["values"] * row["taps"] / results["fma_per_ms"] / ms
            limit = at_least(share, target.peak, "% of FMA peak")
        peers = "; ".join(
            f"{name} {time:.3g}" for name, time in sorted(row["peers"].items(), key=lambda p: p[1])
        )
        yield [
            row["name"],
            f"{ms:.3f}",
            limit,
            peers,
            at_least(fastest_peer(row)[1] / ms, target.speedup),
        ]


def update_rows(ms: dict[str, float]) -> list[list[str]]:
    new, start = ms["new input"], ms["CUDA start"]
    rows = [
        (
            "New input",
            new,
            f"CuPy host to host, {ms['CuPy']:.0f} ms",
            at_least(ms["CuPy"] / new, 6, "× as fast"),
        ),
        (
            "New input",
            new,
            f"pinned transfer both ways, {ms['pinned']:.1f} ms",
            at_most(new / ms["pinned"], 3),
        ),
        (
            "Same input, new sigma",
            ms["new sigma"],
            "CuPy host to host",
            at_least(ms["CuPy"] / ms["new sigma"], 15, "× as fast"),
        ),
        (
            "Budget of one eighth",
            ms["one eighth"],
            "new input",
            at_most(ms["one eighth"] / new, 1.5),
        ),
        ("Device=CPU", ms["CPU"], "new input on the GPU", at_most(ms["CPU"] / new, None)),
        (
            "64³, Automatic",
            ms["64³ Automatic"],
            f"CPU, {ms['64³ CPU']:.2f} ms",
            at_most(ms["64³ Automatic"] / ms["64³ CPU"], None),
        ),
        (
            "First of a process",
            ms["first"],
            f"CUDA's start, {start:.0f} ms, plus one update",
            at_most(ms["first"] / (start + new), 1.5),
        ),
    ]
    rows += [(key, ms[key], "600 ms", at_most(ms[key] / 600, 1)) for key in ms if "Sweep" in key]
    memory = [
        "Extra host memory",
        "",
        "two outputs and 512 MiB",
        at_most(ms["extra host MiB"], 1536, " MiB"),
    ]
    return [[name, f"{time:.4g}", against, ratio] for name, time, against, ratio in rows] + [memory]


def cliff_rows(results: Results) -> Iterator[list[str]]:
    def cost(row: Row) -> float:
        return row["ms"] / row["values"] / row["taps"]

    tuned = {row["name"]: row for row in results["headline"]}
    for row in results["cliffs"]:
        ratio = at_most(cost(row) / cost(tuned[row["neighbour"]]), CLIFF)
        yield [row["name"], f"{row['ms']:.3f}", row["neighbour"], ratio]


def science_rows(results: Results) -> Iterator[list[str]]:
    for row in results.get("masked", []):
        plain = next(other["ms"] for other in results["headline"] if other["name"] == "Gaussian 9")
        yield [row["name"], f"{row['ms']:.3f}", "the plain one", at_most(row["ms"] / plain, 2.5)]
    for row in results.get("stress", []):
        peer = row["peers"]["CuPy"]
        yield [
            row["name"],
            f"{row['ms']:.1f}",
            f"CuPy, {peer:.0f} ms",
            at_least(peer / row["ms"], 10 if "device" in row["name"] else 5, "× as fast"),
        ]


def plain_rows(rows: Iterable[Row]) -> Iterator[list[str]]:
    for row in rows:
        copies = f"{row['ms'] / row['copy_ms']:.2f}" if "copy_ms" in row else ""
        peers = "; ".join(f"{name} {ms:.4g}" for name, ms in row.get("peers", {}).items())
        first = f" (at first {row['first_ms']:.4g})" if "first_ms" in row else ""
        yield [row["name"], f"{row['ms']:.4g}{first}", copies, peers]


def sweep_rows(sweeps: Iterable[Row]) -> Iterator[list[str]]:
    for sweep in sweeps:
        steps = zip(sweep["ms"], sweep["ms"][1:], sweep["sizes"][1:], strict=False)
        ratio, size = max((after / before, size) for before, after, size in steps)
        yield [f"{sweep['name']}, {sweep['kind']}", f"{size:.3g}", at_most(ratio, CLIFF)]


def markdown(results: Results) -> str:
    against = ["Case", "ms", "Against", "Ratio (target)"]
    parts = [
        f"{results['gpu']}, {results['cores']} cores, CuPy {results['cupy']}. "
        f"FMA peak: {results['fma_per_ms'] / 1e9:.1f} × 10¹² a second.\n"
    ]
    if "headline" in results:
        header = ["Case", "ms", "Against the limit (target)", "Peers, ms", "Speed-up (target)"]
        parts.append(table("On the device", header, headline_rows(results)))
    if "update" in results:
        parts.append(table("The filter's Update", against, update_rows(results["update"])))
        applies = (
            [case, f"{results['update']['Update: ' + case]:.1f}", f"{ms:.1f}"]
            for key, ms in results["update"].items()
            if (case := key.removeprefix("Apply: ")) != key
        )
        parts.append(table("From Apply to data information", ["Case", "Update", "Apply"], applies))
    if "mesh_update" in results:
        times = ([case, f"{ms:.0f}"] for case, ms in results["mesh_update"].items())
        parts.append(table("The filter's Update on a mesh", ["Case", "ms"], times))
    if "masked" in results or "stress" in results:
        parts.append(table("Masks and subfilter stress", against, science_rows(results)))
    if "cliffs" in results:
        parts.append(table("Cost per sample and tap", against, cliff_rows(results)))
    for part, title in (("crossover", "Direct or FFT"), ("tuning", "Tuning controls")):
        if part in results:
            rows = ([row["name"], f"{row['ms']:.3f}", row["method"]] for row in results[part])
            parts.append(table(title, ["Case", "ms", "Method"], rows))
    for part, title in MORE.items():
        if part in results:
            header = ["Case", "ms", "Copies", "Peers, ms"]
            parts.append(table(title, header, plain_rows(results[part])))
    if "sweeps" in results:
        header = ["Sweep", "At size", "Ratio (target)"]
        parts.append(table("The steepest step", header, sweep_rows(results["sweeps"])))
    return "\n".join(parts)


def sweep_chart(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), dpi=100, layout="constrained")
    panels = dict(zip(("Gaussian", "Box"), figure.subplots(1, 2, sharey=True), strict=True))
    for sweep in results["sweeps"]:
        panels[sweep["name"]].loglog(sweep["sizes"], sweep["ms"], ".-", label=sweep["kind"])
    panels["Gaussian"].set(xlabel="Gaussian: σ, samples", ylabel=f"ms ({results['gpu']})")
    panels["Box"].set(xlabel="Box: width, samples")
    panels["Box"].legend(frameon=False)
    for axes in panels.values():
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)


def chart(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    rows = results["headline"][::-1]
    figure = Figure(figsize=(8, 6.5), dpi=100, layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [row["name"] for row in rows],
        [fastest_peer(row)[1] / row["ms"] for row in rows],
        color="#2a6fb0",
    )
    axes.bar_label(
        bars,
        [
            f"{bar.get_width():.1f}× {fastest_peer(row)[0]}"
            for bar, row in zip(bars, rows, strict=True)
        ],
        padding=3,
    )
    axes.axvline(1, color="black", linewidth=1)
    axes.margins(x=0.18, y=0.02)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("Times as fast as the fastest peer")
    axes.set_title(f"On the device, 512³ float32 unless stated ({results['gpu']})", loc="right")
    figure.savefig(path)
