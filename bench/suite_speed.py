"""The suite's picks, measured again beside plain OpenMP and the roofline's own picks."""

import ctypes
import ctypes.util
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import product
from product import ROOT, BenchError, Platform
from ratios import Ratio, paired_ratio
from suite_contest import Contest, Pick, build_pick, build_plain, build_tools

SUITE = ROOT / "kernels/suite"
STREAMING = "vec_add vec_add_2d vec_add_sqrt copy mul add triad dot saxpy daxpy".split()
STENCILS = ["stencil2", "stencil5", "stencil7", "stencil9", "stencil27"]
ARITHMETIC = ["compute_bound", "matmul", "rkn_stepper", "rkn_covariance"]
COLUMNS = ["Kernel", "Tuned (ms)", "Share of the roof", "Over plain OpenMP", "95% interval", "Pick"]
USUAL = {"teams": 0, "threads": 256, "collapse": 1, "schedule": "static", "streaming": False}
USUAL |= {"interleave": 1, "layout": "row", "tile_x": 0, "tile_y": 0, "tile_z": 0}
Table = tuple[list[str], list[list[str]]]


@dataclass(frozen=True)
class Outcome:
    pick: Pick
    time_ns: float
    of_roof: float
    over_plain: Ratio
    of_blas: float | None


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


def outcomes(platform: Platform, kernels: list[str], budget: str) -> Iterator[tuple[str, Outcome]]:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as text:
        folder = Path(text)
        tools = build_tools(platform, folder)
        roofs = {}
        for name in kernels:
            roof, work = ("fp64", "flops") if name in ARITHMETIC else ("bandwidth", "bytes")
            if roof not in roofs:
                probe = tuned(ROOT / f"kernels/probes/{roof}.json", platform)
                roofs[roof] = (probe, build_pick(platform, probe, folder / roof))
            pick = tuned(SUITE / name / "kernel.json", platform, "--budget", budget)
            times = Contest(
                tools=tools,
                plain=build_plain(platform, pick, folder / f"{name}_plain"),
                picks={"tuned": (pick, build_pick(platform, pick, folder / name))},
                roofs={"roof": roofs[roof]},
                blas=openblas()[0] if name == "matmul" else None,
            ).run(platform)
            own = times["tuned"]
            scale = pick.work(work) / roofs[roof][0].work(work)
            yield name, Outcome(
                pick=pick,
                time_ns=median(own),
                of_roof=scale * paired_ratio(times["roof"], own[: len(times["roof"])]).median,
                over_plain=paired_ratio(times["plain"], own),
                of_blas=paired_ratio(times["blas"], own).median if "blas" in times else None,
            )
            rate = roofs[roof][0].work(work) / median(times["roof"])
            print(f"{name}: the roof ran at {rate:.1f} G{work}/s", file=sys.stderr)


def row_of(name: str, outcome: Outcome) -> list[str]:
    unusual = [f"{k}={v}" for k, v in outcome.pick.settings.items() if USUAL.get(k) != v]
    speed = outcome.over_plain
    return [
        name,
        f"{outcome.time_ns / 1e6:.1f}",
        f"{outcome.of_roof:.2f}",
        f"{speed.median:.2f}",
        f"{speed.low:.2f} to {speed.high:.2f}",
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
        rows.append([f"Streaming kernels, lowest ({lowest})", f"{share[lowest]:.2f}", "0.90"])
    if share.keys() >= set(STENCILS):
        mean = geometric_mean(share[name] for name in STENCILS)
        rows.append(["Stencils, geometric mean", f"{mean:.2f}", "0.80"])
    if "compute_bound" in share:
        rows.append(["compute_bound", f"{share['compute_bound']:.2f}", "0.85"])
    if "matmul" in found and found["matmul"].of_blas:
        label = f"matmul over OpenBLAS ({openblas()[1]} kernels)"
        of_blas = found["matmul"].of_blas
        rows.append([label, f"{of_blas:.2f}", "0.50"])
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
