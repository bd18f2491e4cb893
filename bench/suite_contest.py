"""Compiles picks as an application would, checks them, and times them in shuffled passes.

A contest runs in a process of its own, because OpenMP reads its environment once and each compiler
has its own run-time library.
"""

import ctypes
import json
import math
import multiprocessing
import os
import random
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from product import ROOT, BenchError, Platform
from ratios import paired_ratio
from suite_arrays import TYPES, Array, Tools, evaluate

C_NAMES = {"f32": "float", "f64": "double", "i32": "int", "i64": "long"}
SCHEDULES = {"static": "fixed", "dynamic": "dynamic", "guided": "guided", "cyclic": "cyclic"}
# A longer call is timed with no untimed one before it, as in the agent.
LONGEST_WARMED_NS = 100e6
# As the agent gives them.
PORTABLE_FLAGS = ["-fno-math-errno", "-fno-trapping-math"]
MOST_PASSES = 151
TOOLS = "tools.so"
Times = dict[str, list[float]]


@dataclass
class Pick:
    """A kernel with one choice of settings."""

    file: Path
    settings: dict[str, Any]
    manifest: dict[str, Any] = field(init=False)
    problem: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        self.manifest = json.loads(self.file.read_text())
        self.problem = {k: evaluate(v, {}) for k, v in self.manifest["problem"].items()}

    @property
    def is_portable(self) -> bool:
        return bool(self.manifest["language"] == "portable")

    def work(self, kind: str) -> float:
        return float(evaluate(self.manifest["work"].get(kind, 0), self.problem))

    def share_written(self) -> float:
        """Of its traffic, if it reads each input and writes each output once."""
        read = written = 0
        for argument in self.manifest["arguments"]:
            if "shape" in argument:
                size = math.prod(self.shape_of(argument)) * ctypes.sizeof(TYPES[argument["type"]])
                read += size * (argument.get("role", "in") != "out")
                written += size * (argument.get("role", "in") != "in")
        return written / (read + written)

    def shape_of(self, argument: dict[str, Any]) -> list[int]:
        return [evaluate(extent, self.problem) for extent in argument["shape"]]

    def layout_of(self, argument: dict[str, Any]) -> str:
        follows = self.is_portable and len(argument["shape"]) > 1
        name = argument.get("layout", "layout" if follows else "row")
        return str(self.settings.get(name, "row" if name == "layout" else name))


def view_type(pick: Pick, argument: dict[str, Any], tools: Path) -> str:
    shape = pick.shape_of(argument)
    layout = pick.layout_of(argument).removesuffix("+pad")
    named = {"row": len(shape) - 1, "soa": len(shape) - 1, "column": 0, "aos": 0}
    unit = named[layout] if layout in named else int(layout[-1]) - 1
    const = "const " if argument.get("role", "in") == "in" else ""
    fields = shape[0] if layout == "aos" else 0
    view = f"crosstune::view<{const}{C_NAMES[argument['type']]}, {len(shape)}, {unit}, {fields}>"
    if not pick.settings.get("fixed_strides"):
        return view
    handle, _ = Tools.load(tools).place(argument["type"], shape, pick.layout_of(argument))
    return f"crosstune::with_strides<{view}, {', '.join(map(str, handle.stride[:len(shape)]))}>"


def source_of(pick: Pick, tools: Path) -> str:
    """Exports `call`, which takes each array of a portable kernel as a handle."""
    settings = pick.settings
    macros = [name for name in settings if name.isupper()]
    lines = ["#define CROSSTUNE_NO_PROFILE"]
    lines += [f"#define {name} {str(settings[name]).lower()}" for name in macros]
    lines.append(f'#include "{pick.file.parent / pick.manifest["source"]}"')
    if not pick.is_portable:
        return "\n".join(lines)
    taken, passed = [], []
    for i, argument in enumerate(pick.manifest["arguments"]):
        is_array = "shape" in argument
        taken.append(
            f"{'crosstune::array_handle*' if is_array else C_NAMES[argument['type']]} a{i}"
        )
        passed.append(f"{view_type(pick, argument, tools)}(*a{i})" if is_array else f"a{i}")
    launch = [settings.get(name, 0) for name in ("teams", "threads", "collapse")]
    launch.append("{" + ", ".join(str(settings.get(f"tile_{x}", 0)) for x in "xyz") + "}")
    launch.append("crosstune::schedule_kind::" + SCHEDULES[settings.get("schedule", "static")])
    launch += [1, settings.get("prefetch", 0)]
    form = f"{int(settings.get('streaming', 0))}, {settings.get('interleave', 1)}"
    lines += [
        f"crosstune::launch_settings chosen{{{', '.join(map(str, launch))}}};",
        f'extern "C" void call({", ".join(taken)}) {{',
        f"    crosstune::host_queue<{form}> queue(chosen);",
        f"    {pick.manifest['entry']}(queue, {', '.join(passed)});",
        "}",
    ]
    return "\n".join(lines)


def build(platform: Platform, output: Path, *arguments: object) -> Path:
    command = [*platform.compile_command, "-fPIC", "-shared", f"-I{ROOT}/kernels/include", "-w"]
    subprocess.run([*command, *map(str, arguments), "-o", output], check=True)
    return output


def build_tools(platform: Platform, folder: Path) -> Path:
    sources = [ROOT / "bench/suite/arrays.cpp", ROOT / "tuner/kernel/portable/layout.cpp"]
    return build(platform, folder / TOOLS, f"-I{ROOT}", *sources, "-lfmt")


def build_pick(platform: Platform, pick: Pick, stem: Path) -> Path:
    """In the folder of the tools."""
    stem.with_suffix(".cpp").write_text(source_of(pick, stem.parent / TOOLS) + "\n")
    flags = PORTABLE_FLAGS if pick.is_portable else pick.manifest.get("flags", [])
    return build(platform, stem.with_suffix(".so"), stem.with_suffix(".cpp"), *flags)


def build_kokkos(platform: Platform, root: Path, folder: Path) -> Path:
    libraries = [f"-L{root}/lib", f"-Wl,-rpath,{root}/lib", "-lkokkoscontainers", "-lkokkoscore"]
    source = ROOT / "bench/kokkos/kernels.cpp"
    return build(platform, folder / "kokkos.so", f"-I{root}/include", source, *libraries)


def build_plain(platform: Platform, pick: Pick, stem: Path) -> Path:
    plain = pick.manifest["implementations"]["openmp"]
    source = pick.file.parent / plain["source"]
    return build(platform, stem.with_suffix(".so"), source, *plain.get("flags", []))


class Operands:
    """A kernel's row-major arguments. Contenders whose layout is the same share these pages."""

    def __init__(self, tools: Tools, pick: Pick, plain: Path | None = None) -> None:
        self.arguments = pick.manifest["arguments"]
        self.values: list[Any] = []
        usual_fill = "zero" if "init" in pick.manifest else "random"
        for seed, argument in enumerate(self.arguments):
            if "value" in argument:
                value = evaluate(argument["value"], pick.problem)
                self.values.append(TYPES[argument["type"]](value))
                continue
            self.values.append(Array(tools, argument["type"], pick.shape_of(argument)))
            if argument.get("role", "in").startswith("in"):
                self.values[-1].fill_as(argument.get("fill", usual_fill), pick.problem, seed)
        if "init" in pick.manifest:
            ctypes.CDLL(str(plain))[pick.manifest["init"]](*pointers(self.values))
        self.first = {i: self.values[i].copy() for i in self.with_role("inout")}

    def with_role(self, *roles: str) -> list[int]:
        return [i for i, argument in enumerate(self.arguments) if argument.get("role") in roles]

    def laid_out(self, pick: Pick) -> list[Any]:
        return [
            value.copy(pick.layout_of(argument))
            if "shape" in argument and pick.layout_of(argument) not in ("row", "soa")
            else value
            for argument, value in zip(self.arguments, self.values)
        ]


def pointers(values: list[Any]) -> list[Any]:
    return [value.elements if isinstance(value, Array) else value for value in values]


@dataclass
class Contender:
    operands: Operands
    values: list[Any]
    call: Callable[[], object]
    warms: bool = True

    def restore(self) -> None:
        for i, first in self.operands.first.items():
            self.values[i].assign(first)

    def outputs(self) -> dict[int, Array]:
        for i in self.operands.with_role("out"):
            self.values[i].fill(-7, -7)
        self.restore()
        self.call()
        return {i: self.values[i].copy() for i in self.operands.with_role("out", "inout")}

    def time_ns(self) -> float:
        """An untimed call comes first, so that none pays for another's dirty cache lines."""
        self.restore()
        if self.warms:
            self.call()
        start = time.perf_counter_ns()
        self.call()
        taken = time.perf_counter_ns() - start
        self.warms = self.warms and taken < LONGEST_WARMED_NS
        return taken


def bound(library: Path | str, name: str, arguments: list[Any]) -> Callable[[], object]:
    function = ctypes.CDLL(str(library))[name]
    return lambda: function(*arguments)


def picked(operands: Operands, pick: Pick, library: Path) -> Contender:
    values = operands.laid_out(pick)
    if not pick.is_portable:
        return Contender(operands, values, bound(library, pick.manifest["entry"], pointers(values)))
    handles = [value.reference if isinstance(value, Array) else value for value in values]
    return Contender(operands, values, bound(library, "call", handles))


def blas_product(operands: Operands, library: str) -> Contender:
    c, a, b, n = pointers(operands.values)
    row_major, as_it_is, size = 101, 111, n.value
    one, zero = ctypes.c_double(1), ctypes.c_double(0)
    arguments = [row_major, as_it_is, as_it_is, size, size, size, one, a, size, b, size, zero, c]
    return Contender(operands, operands.values, bound(library, "cblas_dgemm", [*arguments, size]))


def is_near_tie(plain: list[float], tuned: list[float]) -> bool:
    speed = paired_ratio(plain, tuned)
    return speed.low < 1.02 and speed.high > 0.94 and speed.high - speed.low > 0.02


@dataclass
class Contest:
    tools: Path
    plain: Path
    # Settings of one kernel, by the names that their times get.
    picks: dict[str, tuple[Pick, Path]]
    # Other kernels to time in the same passes.
    roofs: dict[str, tuple[Pick, Path]]
    passes: int = 21
    blas: str | None = None
    # It exports the kernel under its name, and `start`.
    kokkos: Path | None = None

    def check(self, manifest: dict[str, Any], contenders: dict[str, Contender]) -> None:
        expected = contenders["plain"].outputs()
        for name in contenders.keys() - {"plain"}:
            for i, got in contenders[name].outputs().items():
                limits = manifest["verify"] | manifest["arguments"][i]
                if got.count_wrong(expected[i], limits["rtol"], limits["atol"]):
                    raise BenchError(f"{manifest['name']}: {name} and plain differ")

    def hold(self, cores: int) -> Times:
        os.environ.update(OMP_PROC_BIND="true", OMP_NUM_THREADS=str(cores))
        if self.blas:
            # Its threads start now, or they would inherit the one core that OpenMP pins us to.
            ctypes.CDLL(self.blas)
        tools = Tools.load(self.tools)
        first = next(iter(self.picks.values()))[0]
        operands = Operands(tools, first, self.plain)
        entry = first.manifest["implementations"]["openmp"]["entry"]
        call = bound(self.plain, entry, pointers(operands.values))
        contenders = {"plain": Contender(operands, operands.values, call)}
        contenders |= {name: picked(operands, *built) for name, built in self.picks.items()}
        if self.blas:
            contenders["blas"] = blas_product(operands, self.blas)
        if self.kokkos:
            bound(self.kokkos, "start", [])()
            call = bound(self.kokkos, first.manifest["name"], pointers(operands.values))
            contenders["kokkos"] = Contender(operands, operands.values, call)
        self.check(first.manifest, contenders)
        others = list(contenders)
        by_file = {pick.file: pick for pick, _ in self.roofs.values()}
        shared = {file: Operands(tools, pick) for file, pick in by_file.items()}
        for name, built in self.roofs.items():
            contenders[name] = picked(shared[built[0].file], *built)
        times: Times = {name: [] for name in contenders}

        def one_pass(names: list[str]) -> None:
            for name in random.sample(names, len(names)):
                # Each library's idle threads spin for a while, on the cores that the other needs.
                time.sleep(0.25 if self.blas else 0)
                times[name].append(contenders[name].time_ns())

        for _ in range(self.passes):
            one_pass(list(contenders))
        # A near-tie takes more passes to tell from a loss, whichever side it now falls on.
        for name in self.picks:
            while len(times[name]) < MOST_PASSES and is_near_tie(times["plain"], times[name]):
                one_pass(others)
        return times

    def run(self, platform: Platform) -> Times:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(self.hold, platform.cores).result()
