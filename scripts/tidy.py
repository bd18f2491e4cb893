#!/usr/bin/env python3
"""Runs clang-tidy in parallel, and skips each source that has passed with the same inputs.

A header is checked through the sources that include it.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOL = "clang-tidy-22"
# A check that runs away fails its own source, and leaves the machine standing.
LIMITS = ["prlimit", f"--as={4 << 30}", "--cpu=600", "--core=0"]
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)

# For the sources that CMake does not build: suite kernels and benchmarks.
KERNEL_FLAGS = ["-std=c++20", "-fopenmp", "-march=native", "-Wall", "-Wextra"]
KERNEL_FLAGS += [f"-I{ROOT}", f"-I{ROOT}/kernels/include"]


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: list[str]
    # The source and every project header that it reaches.
    inputs: set[Path]


def flags_by_source(build: Path) -> dict[Path, list[str]]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        # CMake ends each command with -o OBJECT -c SOURCE.
        kept = words[1 : words.index("-o")]
        file = Path(entry["file"])
        # Each source of a unity build is checked alone, which shows that it has its own includes.
        for source in included_names(file) if file.parent.name == "Unity" else [entry["file"]]:
            flags[Path(source).resolve()] = [word for word in kept if word != "-Werror"]
    return flags


@cache
def included_names(file: Path) -> list[str]:
    return INCLUDE.findall(file.read_text(errors="replace"))


def reached_files(source: Path, flags: list[str]) -> set[Path]:
    """Follows every #include, whichever #if it is under, so it errs towards checking again."""
    folders = [Path(flag[2:]) for flag in flags if flag.startswith("-I")]
    reached = {source}
    pending = [source]
    while pending:
        file = pending.pop()
        for name in included_names(file):
            for header in (folder / name for folder in (file.parent, *folders)):
                if header.is_file() and header.resolve() not in reached:
                    reached.add(header.resolve())
                    pending.append(header.resolve())
    return reached


def units_for(files: set[Path], build: Path) -> list[Unit]:
    built = flags_by_source(build)
    sources = {file for file in files if file.suffix == ".cpp"}
    sources |= {file for file in built if file.is_file() and build not in file.parents}
    sources |= {*ROOT.glob("kernels/suite/*/*.cpp"), *ROOT.glob("bench/**/*.cpp")}
    units = []
    for source in sources:
        flags = built.get(source, KERNEL_FLAGS)
        units.append(Unit(source, flags, reached_files(source, flags)))
    return [unit for unit in units if unit.inputs & files]


def key_of(unit: Unit, tool_version: str) -> str:
    """Equal in any two checkouts where clang-tidy would say the same."""
    configs = {folder / ".clang-tidy" for folder in unit.source.parents}
    configs = {config for config in configs if ROOT in config.parents and config.is_file()}
    fields = [tool_version, str(unit.source), *unit.flags]
    for file in sorted(unit.inputs | configs | {Path(__file__).resolve()}):
        fields += [str(file), hashlib.sha256(file.read_bytes()).hexdigest()]
    return hashlib.sha256("\0".join(fields).replace(str(ROOT), "").encode()).hexdigest()


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def borrow_omp_header(build: Path) -> Path:
    """A folder with only the default clang's omp.h: one version of libomp-dev excludes the rest."""
    folder = build / "tidy-include"
    folder.mkdir(exist_ok=True)
    header = Path(output_of("clang++", "-print-resource-dir")) / "include" / "omp.h"
    if header.is_file():
        (folder / "omp.h").write_bytes(header.read_bytes())
    return folder


def run_tidy(unit: Unit, omp_folder: Path) -> "subprocess.CompletedProcess[str]":
    command = [*LIMITS, TOOL, "--quiet", str(unit.source), "--", *unit.flags]
    command += ["-Wno-unknown-warning-option", "-idirafter", str(omp_folder)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="has compile_commands.json")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    build = options.build.resolve()

    passed = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crosstune-tidy"
    passed.mkdir(parents=True, exist_ok=True)
    version = output_of(TOOL, "--version").splitlines()[0]
    units = units_for({file.resolve() for file in options.files}, build)
    units.sort(key=lambda unit: unit.source)
    marks = [(unit, passed / key_of(unit, version)) for unit in units]
    due = [(unit, mark) for unit, mark in marks if not mark.exists()]
    print(f"clang-tidy: {len(due)} to check, {len(units) - len(due)} unchanged", flush=True)

    omp_folder = borrow_omp_header(build)
    failures = 0
    pool = ThreadPoolExecutor(options.jobs)
    try:
        runs = {pool.submit(run_tidy, unit, omp_folder): (unit, mark) for unit, mark in due}
        for run in as_completed(runs):
            unit, mark = runs[run]
            result = run.result()
            if result.returncode != 0:
                failures += 1
                print(f"{unit.source}:\n{result.stdout or result.stderr}", flush=True)
            elif mark.name == key_of(unit, version):  # not edited while it was being checked
                mark.touch()
    finally:
        pool.shutdown(cancel_futures=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
