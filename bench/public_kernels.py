#!/usr/bin/env python3
"""Runs a seeded sample of the CUDA, HIP and OpenCL files in other projects' folders, unedited.

A T1 file is taken as it is, and `crosstune init` describes the first kernel of any other. CUDA then
goes through `check` for sm_90, HIP for gfx90a, and OpenCL is swept on this node's device. A file
that fails is given to the vendor's own compiler, and counts against crosstune if that accepts it.
Nothing is written in the folders.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import product

ENDINGS = {".cu", ".hip", ".cl", ".opencl"}
KERNEL = re.compile(r"\b(__global__|__kernel|kernel void)\b")
CHECKS = {"cuda": ["--arch", "sm_90"], "hip": ["--arch", "gfx90a"]}
VENDORS = {
    "cuda": ["nvcc", "-arch=sm_90", "-cubin", "-x", "cu"],
    "hip": ["hipcc", "--offload-arch=gfx90a", "--cuda-device-only", "-c"],
    "opencl": ["clang", "-x", "cl", "-cl-std=CL1.2", "-fsyntax-only"],
}
# The sample has no one to give shapes and values. With these, most indices stay within an array.
ELEMENTS = (1 << 20, 1 << 25)


@dataclass(frozen=True)
class Sample:
    language: str
    # The last has the kernel.
    files: list[Path]


def text_of(file: Path) -> str:
    return file.read_text(errors="replace")


def lists_of_strings(project: Path) -> list[list[Path]]:
    """The runs of OpenCL files that a project's C++ includes as one string."""
    line = r'#include "([^"]+\.(?:opencl|cl))"'
    runs = []
    for file in sorted(project.resolve().rglob("*.[ch]pp")):
        for run in re.finditer(rf"({line}(\s|,|//.*)*)+", text_of(file)):
            names = re.findall(line, run[0])
            folders = [folder for folder in file.parents if (folder / names[0]).is_file()]
            runs += [[(folder / name).resolve() for name in names] for folder in folders[:1]]
    return runs


def samples_in(project: Path) -> list[Sample]:
    files = [f.resolve() for f in sorted(project.rglob("*")) if f.suffix in ENDINGS and f.is_file()]
    lists = lists_of_strings(project) if any('R"(' in text_of(file) for file in files) else []
    # What is included alone, and has no kernel, goes before every program.
    shared = [run[0] for run in lists if len(run) == 1 and not KERNEL.search(text_of(run[0]))]
    samples = []
    for file in sorted(project.rglob("*.json")):
        stated = re.search(
            r'"KernelSpecification".*"Language"\s*:\s*"(CUDA|HIP)"', text_of(file), re.S
        )
        # Its data may not be in a clone.
        if stated and "BinaryRaw" not in text_of(file):
            samples.append(Sample(stated[1].lower(), [file.resolve()]))
    for file in filter(lambda one: KERNEL.search(text_of(one)), files):
        if file.suffix in {".cl", ".opencl"}:
            runs = [[*shared, *run[: run.index(file) + 1]] for run in lists if file in run]
            shortest: list[Path] = min(runs or [[file]], key=len)
            samples.append(Sample("opencl", list(dict.fromkeys(shortest))))
        else:
            is_hip = file.suffix == ".hip" or "hip/hip_runtime.h" in text_of(file)
            samples.append(Sample("hip" if is_hip else "cuda", [file]))
    return samples


def with_room(manifest: Any, elements: int) -> Any:
    """Large arrays, indices of 0, one work-group and no claim that an array is only read."""
    for argument in manifest["arguments"]:
        if "role" in argument:
            argument.update(
                shape=[elements // 16 if "fields" in argument else elements], role="inout"
            )
            argument["fill"] = (
                0 if re.match(r"[iu]|char|short|long", argument.get("type", "u")) else 1
            )
    manifest["problem"] = dict.fromkeys(manifest["problem"], 64)
    if "problem_size" in manifest:
        manifest["problem_size"] = 1
    else:
        manifest["grid"] = 1
    return manifest


class Trial:
    def __init__(self, sample: Sample, scratch: Path) -> None:
        self.sample = sample
        self.manifest = scratch / "kernel.json"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("CROSSTUNE_")}
        self.environment |= {"XDG_CACHE_HOME": str(scratch), "CROSSTUNE_DB": f"{scratch}/r.db"}
        config = {
            "discover": False,
            "platforms": [{"backend": "opencl"}] * (sample.language == "opencl"),
        }
        (scratch / "agent.json").write_text(json.dumps(config))
        self.environment["CROSSTUNE_CONFIG"] = f"{scratch}/agent.json"

    def run(self, *command: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            env=self.environment,
            cwd=self.manifest.parent,
            input=text,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )

    def fault(self) -> str:
        """Empty if it passes."""
        language = self.sample.language
        if self.sample.files[0].suffix == ".json":
            done = self.run(
                product.BINARY, "check", self.sample.files[0], "--variants=1", *CHECKS[language]
            )
            return "" if done.returncode == 0 else done.stdout + done.stderr
        init: list[str | Path] = [product.BINARY, "init", *self.sample.files, "-o", self.manifest]
        if language == "opencl":
            code = re.sub(r"//.*|(?s:/\*.*?\*/)", "", text_of(self.sample.files[-1]))
            own = re.search(r"kernel\b[^;{]*?\bvoid\s+(\w+)\s*\(", code)
            init += ["--entry", own[1]] if own else []
        done = self.run(*init, "--language", language)
        if several := re.search(r"choose one of ([\w:]+)", done.stderr):
            done = self.run(*init, "--language", language, "--entry", several[1])
        if done.returncode != 0:
            return done.stderr
        if language in CHECKS:
            done = self.run(
                product.BINARY, "check", self.manifest, "--variants=1", *CHECKS[language]
            )
        else:
            draft = json.loads(self.manifest.read_text())
            for elements in ELEMENTS:
                self.manifest.write_text(json.dumps(with_room(draft, elements)))
                done = self.run(product.BINARY, "sweep", self.manifest, "--budget=1")
                if "out of bounds" not in done.stdout:
                    break
        return "" if done.returncode == 0 else done.stdout + done.stderr

    def vendor_accepts(self) -> bool:
        """With the same folders, and with no macros or the same ones."""
        files = self.sample.files
        if files[0].suffix == ".json":
            return True
        manifest = json.loads(self.manifest.read_text()) if self.manifest.exists() else {}
        macros = [
            f"-D{name}={str(values[0]).replace('False', '0')}"
            for name, values in manifest.get("parameters", {}).items()
            if not re.search(rf"\b{name}\b", manifest["entry"])
        ]
        folders = [files[-1].parent, *manifest.get("include_paths", [])]
        command = [*VENDORS[self.sample.language], *(f"-I{one}" for one in folders), "-o", "out"]
        text = re.sub(r'(?m)^\s*(R"\(|\)")', "", "\n".join(map(text_of, files)))
        command += ["-"] if self.sample.language == "opencl" else ["-std=c++17", str(files[0])]
        commands = (command, command + macros)
        return any(self.run(*words, text=text).returncode == 0 for words in commands)


def outcome_of(sample: Sample) -> str:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as scratch:
        trial = Trial(sample, Path(scratch))
        fault = trial.fault()
        outcome = "passed" if not fault else "failed" if trial.vendor_accepts() else "refused"
    lines = [line for line in fault.splitlines() if re.search("error:|crosstune:|failed:", line)]
    print(
        outcome, sample.files[-1], *(lines or fault.splitlines())[:1], file=sys.stderr, flush=True
    )
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--files", type=int, default=10, help="of each project and language")
    parser.add_argument("--language", action="append", choices=VENDORS, help="default: all")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Project | Language | Files | The vendor's compiler accepts | Pass |")
    print("|---|---|---|---|---|")
    total: Counter[str] = Counter()

    def print_row(title: str, counts: Counter[str]) -> None:
        accepted = counts["passed"] + counts["failed"]
        print(f"| {title} | {counts.total()} | {accepted} | {counts['passed']} |", flush=True)

    for project in options.projects:
        samples = samples_in(project)
        random.Random(options.seed).shuffle(samples)
        for language in options.language or VENDORS:
            chosen = [sample for sample in samples if sample.language == language]
            if counts := Counter(map(outcome_of, chosen[: options.files])):
                print_row(f"{project.name} | {language}", counts)
                total += counts
    print_row("All | ", total)


if __name__ == "__main__":
    main()
