"""The main loops of portable kernels on GPUs, beside those of hand-written ones.

Nothing runs. `crosstune check` compiles both sides, and `nvdisasm` and `llvm-objdump` read them.
"""

import ctypes
import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import product
from product import ROOT, BenchError

KERNELS = ["triad", "dot", "stencil7", "himeno", "matmul"]
COLUMNS = ["Kernel", "Architecture", "Instructions, portable", "By hand", "Ratio"]
COLUMNS += ["Registers, portable", "By hand", "Spilled bytes, portable", "By hand"]


@dataclass(frozen=True)
class Architecture:
    name: str
    disassembler: list[str]
    # For a line, the name by which branches go to it, and the one that it branches to.
    label: Callable[[str], object]
    target: Callable[[str], object]
    # The rest are patterns of lines.
    instruction: str
    load: str
    arithmetic: str


def amd_address(line: str) -> int | None:
    found = re.search(r"// ([0-9A-F]+):", line)
    return int(found[1], 16) if found else None


def amd_target(line: str) -> int | None:
    """A branch counts words from the next instruction, in 16 bits with a sign."""
    found = re.search(r"s_c?branch\w* (\d+) +// ([0-9A-F]+):", line)
    return int(found[2], 16) + 4 * (1 + ctypes.c_int16(int(found[1])).value) if found else None


ARCHITECTURES = [
    Architecture(
        "sm_90",
        ["nvdisasm", "-c"],
        label=lambda line: tuple(re.findall(r"^(\.L\w+):", line)),
        target=lambda line: tuple(re.findall(r"BRA.*`\((\.L\w+)", line)),
        instruction=r"\s*/\*\w+\*/ ",
        load=r"\bLDG?\.E",
        arithmetic=r"\b[DF](FMA|ADD|MUL)\b",
    ),
    Architecture(
        "gfx90a",
        ["llvm-objdump-15", "-d"],
        label=amd_address,
        target=amd_target,
        instruction=r"\t(?!s_waitcnt|s_nop)[a-z]",
        load=r"(global|flat)_load",
        arithmetic=r"v_(pk_)?(fma|fmac|add|sub|mul)_f(32|64)",
    ),
]


@dataclass(frozen=True)
class Loop:
    arithmetic: int
    instructions: int


def main_loop(lines: list[str], architecture: Architecture) -> Loop:
    """Of the loops that load from memory, the shortest of those with the most arithmetic. A loop
    around another that loads is left out."""
    labels: dict[object, int] = {}
    spans: list[tuple[int, int]] = []
    for at, line in enumerate(lines):
        if label := architecture.label(line):
            labels[label] = at
        if (first := labels.get(architecture.target(line))) is not None:
            loads = any(re.search(architecture.load, one) for one in lines[first:at])
            if loads and not any(first < inner for inner, _ in spans):
                spans.append((first, at + 1))
    loops = [
        Loop(
            sum(bool(re.search(architecture.arithmetic, line)) for line in lines[first:end]),
            sum(bool(re.match(architecture.instruction, line)) for line in lines[first:end]),
        )
        for first, end in spans
    ]
    return max(loops, key=lambda loop: (loop.arithmetic, -loop.instructions))


def compiled(kernel: Path, architecture: Architecture) -> tuple[Loop, dict[str, Any]]:
    """With the default settings."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as state:
        options = ["--arch", architecture.name, "--variants=1", "--json", "--state", state]
        report = json.loads(subprocess.check_output([product.BINARY, "check", kernel, *options]))
        (code,) = Path(state).glob("cache/libraries/*.code")
        text = subprocess.check_output([*architecture.disassembler, code], text=True)
    resources = report["platforms"][0]["variants"][0]["resources"]
    return main_loop(text.split("\n"), architecture), resources


def by_hand(name: str, folder: Path) -> Path:
    """The suite's description, for the hand-written source."""
    suite = json.loads((ROOT / "kernels/suite" / name / "kernel.json").read_text())
    arguments = [
        {key: value for key, value in argument.items() if key != "layout"}
        | ({"type": "i32"} if argument["type"] == "i64" else {})
        for argument in suite["arguments"]
    ]
    manifest = {"name": name, "language": "cuda", "source": f"{name}.cu", "entry": name}
    call = {"problem": suite["problem"], "arguments": arguments, "block": 256, "grid": 1}
    shutil.copytree(ROOT / "bench/device_code", folder, dirs_exist_ok=True)
    (folder / "kernel.json").write_text(json.dumps({**manifest, **call}))
    return folder


def row(name: str, architecture: Architecture) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        kernels = (ROOT / "kernels/suite" / name, by_hand(name, Path(folder)))
        loops, resources = zip(*(compiled(kernel, architecture) for kernel in kernels))
    # A compiler may have unrolled one side more than the other.
    least = min(loop.arithmetic for loop in loops)
    ours, theirs = (loop.instructions / round(loop.arithmetic / least) for loop in loops)
    usage = [f"{side[key]:g}" for key in ("registers", "spill_bytes") for side in resources]
    return [name, architecture.name, f"{ours:g}", f"{theirs:g}", f"{ours / theirs:.2f}", *usage]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    for architecture in ARCHITECTURES:
        if not shutil.which(architecture.disassembler[0]):
            raise BenchError(f"the comparison of device code needs {architecture.disassembler[0]}")
    return [(COLUMNS, [row(name, one) for one in ARCHITECTURES for name in KERNELS])]
