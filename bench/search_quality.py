"""Evaluations to come close to the optimum of recorded spaces. They are counts, not times."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from recorded_spaces import (
    BUDGET,
    HUB,
    MORE_SPACES,
    hub_file,
    median_evaluations,
    other_devices,
    replay,
    unpacked,
)

SEEDS = 50
RANDOM_SEEDS = 1001
# A replay draws each run's sample, and its shuffle, from that run's seed.
WITH_SOURCES: dict[str, list[str]] = {
    "Whole tables": [],
    "100 a source": ["--sample", "100"],
    "Shuffled": ["--shuffle"],
}
COLUMNS = ["Random", "Local", "Evolution", "Cold", *WITH_SOURCES]


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    sources: list[Path]
    target: float = 0.95


def hub_case(kernel: str, device: str, target: float = 0.95) -> Case:
    return Case(
        f"{kernel}, {device}", hub_file(kernel, device), other_devices(kernel, device), target
    )


def family(kernel: str, files: dict[str, Path]) -> list[Case]:
    """A case for each device, which learns from the others."""
    return [
        Case(f"{kernel}, {device}", file, [other for other in files.values() if other != file])
        for device, file in files.items()
    ]


def rtx_family(kernel: str) -> list[Case]:
    devices = ("RTX_2080_Ti", "RTX_3060_laptop", "RTX_3090", "RTX_Titan")
    return family(kernel, {device: hub_file(kernel, device) for device in devices})


def clblast_families(*kernels: str) -> list[Case]:
    cases = []
    for kernel in kernels:
        files = {
            f"Adreno {n}": unpacked(f"clblast/Adreno_{n}/clblast_{kernel}.json") for n in (730, 740)
        }
        cases += family(f"CLBlast {kernel}", files)
    return cases


def further() -> list[Case]:
    """These had a part in choosing the search's constants, as the hub's 11 had."""
    return [
        *(hub_case("dedispersion", device, 0.995) for device in ("A100", "A4000", "A6000")),
        hub_case("gemm", "RTX_3060_laptop"),
        *rtx_family("older_convolution"),
        *clblast_families("xgemm_1_32", "xgemm_2_32", "copy_32", "copy_16", "xger_32"),
        Case("Coulomb sum, RTX 2080", unpacked("ktt/coulomb_2080_full_search_space.json"), []),
        Case("gemm and clocks, A100", unpacked("kernel_tuner_dashboard/test_cache.json"), []),
    ]


def held_out() -> list[Case]:
    """Nothing in the search was chosen by how it does on these."""
    return [*rtx_family("pnpoly"), *clblast_families("xgemm_11_32", "pad_32", "xaxpy_32")]


def evaluations(case: Case, *options: str, seeds: int = SEEDS, budget: int = BUDGET) -> float:
    limits = ["--seeds", str(seeds), "--budget", str(budget), "--target", str(case.target)]
    return median_evaluations(
        [run["reached"] for run in replay(case.file, *limits, *options)["runs"]]
    )


def measure(case: Case) -> list[float | None]:
    """The model is named, since `auto` is exhaustive on a space that the budget covers."""
    row: list[float | None] = []
    row.append(evaluations(case, "--strategy", "random", seeds=RANDOM_SEEDS, budget=10**6))
    for name in ("local", "evolution", "model"):
        row.append(evaluations(case, "--strategy", name))
    learning = ["--strategy", "model", *(f"--learn-from={file}" for file in case.sources)]
    for options in WITH_SOURCES.values():
        row.append(evaluations(case, *learning, *options) if case.sources else None)
    return row


def cell(column: str, count: float | None) -> str:
    if count is None:
        return ""
    return f">{BUDGET}" if count > BUDGET and column != "Random" else f"{count:g}"


def table(title: str, cases: list[Case]) -> tuple[list[str], list[list[str]]]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        figures = list(pool.map(measure, cases))
    rows = [
        [
            case.name + (f" (to {case.target:.1%})" if case.target != 0.95 else ""),
            *map(cell, COLUMNS, row),
        ]
        for case, row in zip(cases, figures)
    ]
    means = [geometric_mean(count for count in column if count) for column in zip(*figures)]
    return [title, *COLUMNS], [
        *rows,
        ["**Geometric mean**", *(f"**{mean:.1f}**" for mean in means)],
    ]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    hub = table("Median evaluations to 95%", [hub_case(kernel, device) for kernel, device in HUB])
    if not MORE_SPACES:
        print("skipped the further and held-out spaces: set MORE_SPACES", file=sys.stderr)
        return [hub]
    return [hub, table("Further spaces", further()), table("Held out", held_out())]
