"""The suite's picks, measured again beside plain OpenMP, Kokkos and the roofline's own picks.

KOKKOS_ROOT names a Kokkos with its OpenMP back end. Without it, that column stays empty.
"""

import ctypes
import ctypes.util
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import product
from product import ROOT, BenchError, Platform
from ratios import Ratio, paired_ratio
from suite_contest import Contest, Pick, Times, build_kokkos, build_pick, build_plain, build_tools

SUITE = ROOT / "kernels/suite"
STREAMING = "vec_add vec_add_2d vec_add_sqrt copy mul add triad dot saxpy daxpy".split()
STENCILS = ["stencil2", "stencil5", "stencil7", "stencil9", "stencil27", "himeno"]
IN_KOKKOS = "triad dot stencil7 himeno spmv transpose histogram prefix_sum".split()
# The bandwidth probes, by the share of their traffic that is written.
MIXES = {0.0: "bandwidth_read", 1 / 3: "bandwidth", 0.5: "bandwidth_copy"}
# That of the streaming kernels.
STREAM_LENGTH = 1 << 25
# A kernel with fewer flops for each byte is far from its arithmetic's bound on any processor.
LEAST_INTENSITY = 1
COLUMNS = ["Kernel", "Tuned (ms)", "Bound by", "Share of the roof", "Over plain OpenMP"]
COLUMNS += ["95% interval", "Over Kokkos", "Pick"]
USUAL = {"teams": 0, "threads": 256, "collapse": 1, "schedule": "static", "streaming": False}
USUAL |= {"interleave": 1, "layout": "row", "tile_x": 0, "tile_y": 0, "tile_z": 0}
Table = tuple[list[str], list[list[str]]]


@dataclass(frozen=True)
class Outcome:
    pick: Pick
    time_ns: float
    bound_by: str
    of_roof: float
    over_plain: Ratio
    of_blas: float | None
    over_kokkos: float | None


def names() -> list[str]:
    return sorted(path.parent.name for path in SUITE.glob("*/kernel.json"))


def openblas() -> tuple[str, str]:
    """The library, and the processor whose kernels it chose here."""
    library = ctypes.util.find_library("openblas")
    if library is None:
        raise BenchError("matmul is compared with OpenBLAS: install libopenblas-dev")
    core = ctypes.CDLL(library).openblas_get_corename
    core.restype = ctypes.c_char_p
    return library, core().decode()


def tuned(file: Path, platform: Platform, *options: str) -> Pick:
    return Pick(file, product.sweep(str(file), platform, *options)["settings"])


def bounds_of(pick: Pick) -> dict[str, dict[str, float]]:
    """For each kind of work, the probes that bound it, with their weights."""
    share = min(pick.share_written(), max(MIXES))
    low, high = next((a, b) for a, b in zip(MIXES, list(MIXES)[1:]) if share <= b)
    part = (share - low) / (high - low)
    weights = {MIXES[low]: 1 - part, MIXES[high]: part}
    bounds = {"bytes": {probe: weight for probe, weight in weights.items() if weight > 0.001}}
    if pick.work("flops") >= LEAST_INTENSITY * pick.work("bytes"):
        is_double = any(a["type"] == "f64" and "shape" in a for a in pick.manifest["arguments"])
        bounds["flops"] = {"fp64" if is_double else "fp32": 1}
    return bounds


def forms_of(probe: str, platform: Platform, folder: Path) -> dict[str, tuple[Pick, Path]]:
    """A sweep of a noisy machine can miss the best `interleave`, and the roof would then be low."""
    file = ROOT / f"kernels/probes/{probe}.json"
    if probe in MIXES.values():
        settings = tuned(file, platform, f"--problem=n={STREAM_LENGTH // 2}").settings
        forms = [Pick(file, settings | {"interleave": rows}) for rows in (1, 2, 4)]
        for form in forms:
            form.problem["n"] = STREAM_LENGTH
    else:
        forms = [tuned(file, platform)]
    return {
        f"{probe}_{i}": (form, build_pick(platform, form, folder / f"{probe}_{i}"))
        for i, form in enumerate(forms)
    }


def share_of_roof(pick: Pick, probes: dict[str, Pick], times: Times) -> tuple[float, str]:
    """With the kind of work that binds."""
    shares = []
    for work, weights in bounds_of(pick).items():
        scales = {n: w * pick.work(work) / probes[n].work(work) for n, w in weights.items()}
        passes = range(len(times[next(iter(scales))]))
        least = [sum(scale * times[name][i] for name, scale in scales.items()) for i in passes]
        share = paired_ratio(least, times["tuned"][: len(least)]).median
        shares.append((share, "memory" if work == "bytes" else "arithmetic"))
    return max(shares)


def outcomes(platform: Platform, kernels: list[str], budget: str) -> Iterator[tuple[str, Outcome]]:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as text:
        folder = Path(text)
        tools = build_tools(platform, folder)
        root = os.environ.get("KOKKOS_ROOT") if set(kernels) & set(IN_KOKKOS) else None
        kokkos = build_kokkos(platform, Path(root), folder) if root else None
        forms: dict[str, dict[str, tuple[Pick, Path]]] = {}
        for name in kernels:
            pick = tuned(SUITE / name / "kernel.json", platform, "--budget", budget)
            needed = [probe for weights in bounds_of(pick).values() for probe in weights]
            for probe in set(needed) - forms.keys():
                forms[probe] = forms_of(probe, platform, folder)
            times = Contest(
                tools=tools,
                plain=build_plain(platform, pick, folder / f"{name}_plain"),
                picks={"tuned": (pick, build_pick(platform, pick, folder / name))},
                roofs={form: built for probe in needed for form, built in forms[probe].items()},
                blas=openblas()[0] if name == "matmul" else None,
                kokkos=kokkos if name in IN_KOKKOS else None,
            ).run(platform)
            own = times["tuned"]
            peers = {p: paired_ratio(times[p], own).median for p in {"blas", "kokkos"} & set(times)}
            probes = {}
            for probe in needed:
                fastest = min(forms[probe], key=lambda form: median(times[form]))
                probes[probe], times[probe] = forms[probe][fastest][0], times[fastest]
            of_roof, bound_by = share_of_roof(pick, probes, times)
            yield name, Outcome(
                pick=pick,
                time_ns=median(own),
                bound_by=bound_by,
                of_roof=of_roof,
                over_plain=paired_ratio(times["plain"], own),
                of_blas=peers.get("blas"),
                over_kokkos=peers.get("kokkos"),
            )


def row_of(name: str, outcome: Outcome) -> list[str]:
    unusual = [f"{k}={v}" for k, v in outcome.pick.settings.items() if USUAL.get(k) != v]
    speed = outcome.over_plain
    return [
        name,
        f"{outcome.time_ns / 1e6:.1f}",
        outcome.bound_by,
        f"{outcome.of_roof:.2f}",
        f"{speed.median:.2f}",
        f"{speed.low:.2f} to {speed.high:.2f}",
        f"{outcome.over_kokkos:.2f}" if outcome.over_kokkos else "",
        " ".join(unusual),
    ]


def summary(found: dict[str, Outcome]) -> list[list[str]]:
    """The targets that the kernels which were run can speak to."""
    share = {name: outcome.of_roof for name, outcome in found.items()}
    speed = {name: outcome.over_plain.median for name, outcome in found.items()}
    slowest = min(speed, key=lambda name: speed[name])
    rows = [
        [f"Over plain OpenMP, lowest ({slowest})", f"{speed[slowest]:.2f}", "0.98"],
        ["Over plain OpenMP, geometric mean", f"{geometric_mean(speed.values()):.2f}", ""],
    ]
    if share.keys() >= set(STREAMING):
        lowest = min(STREAMING, key=lambda name: share[name])
        rows.append([f"Streaming kernels, lowest ({lowest})", f"{share[lowest]:.2f}", "0.95"])
    if share.keys() >= set(STENCILS):
        mean = geometric_mean(share[name] for name in STENCILS)
        lowest = min(STENCILS, key=lambda name: share[name])
        rows.append(["Stencils and himeno, geometric mean", f"{mean:.2f}", "0.85"])
        rows.append([f"Stencils and himeno, lowest ({lowest})", f"{share[lowest]:.2f}", "0.65"])
    for name, target in (("spmv", "0.75"), ("compute_bound", "0.85")):
        if name in share:
            rows.append([name, f"{share[name]:.2f}", target])
    kokkos = {name: one.over_kokkos for name, one in found.items() if one.over_kokkos}
    if kokkos.keys() >= set(IN_KOKKOS):
        lowest = min(kokkos, key=lambda name: kokkos[name])
        rows.append([f"Over Kokkos, lowest ({lowest})", f"{kokkos[lowest]:.2f}", "1.00"])
        rows.append(
            ["Over Kokkos, geometric mean", f"{geometric_mean(kokkos.values()):.2f}", "1.3"]
        )
    if "matmul" in found and found["matmul"].of_blas:
        label = f"matmul over OpenBLAS ({openblas()[1]} kernels)"
        of_blas = found["matmul"].of_blas
        rows.append([label, f"{of_blas:.2f}", "0.85"])
        rows.append(["OpenBLAS's own share of the roof", f"{share['matmul'] / of_blas:.2f}", ""])
    return rows


def tables(platforms: list[Platform], kernels: list[str], budget: str) -> Iterator[Table]:
    for platform in platforms:
        found = {}
        for name, outcome in outcomes(platform, kernels or names(), budget):
            found[name] = outcome
            print(*row_of(name, outcome), sep=" | ", file=sys.stderr)
        yield COLUMNS, [row_of(name, outcome) for name, outcome in found.items()]
        yield [f"With {platform.driver}", "Measured", "Target"], summary(found)
