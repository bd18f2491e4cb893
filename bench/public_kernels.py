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
ELEMENTS = 1 << 20


@dataclass(frozen=True)
class Sample:
    language: str
    # The last has the kernel.
    files: list[Path]


def text_of(file: Path) -> str:
    return file.read_text(errors="replace")


def lists_of_strings(project: Path) -> list[list[Path]]:
    """The runs of OpenCL files that a project's C++ includes as one string."""
    line = r'\s*#include "([^"]+\.(?:opencl|cl))"'
    return [
        [(file.parent / name).resolve() for name in re.findall(line, run[0])]
        for file in sorted(project.rglob("*.[ch]pp"))
        for run in re.finditer(rf"({line}(\s*//.*)?\n)+", text_of(file))
    ]


def samples_in(project: Path) -> list[Sample]:
    files = [f.resolve() for f in sorted(project.rglob("*")) if f.suffix in ENDINGS and f.is_file()]
    lists = lists_of_strings(project) if any('R"(' in text_of(file) for file in files) else []
    lists = [run for run in lists if all(file.is_file() for file in run)]
    # What is included alone, and has no kernel, goes before every program.
    shared = [run[0] for run in lists if len(run) == 1 and not KERNEL.search(text_of(run[0]))]
    samples = []
    for file in sorted(project.rglob("*.json")):
        stated = re.search(
            r'"KernelSpecification".*"Language"\s*:\s*"(CUDA|HIP)"', text_of(file), re.S
        )
        samples += [Sample(stated[1].lower(), [file.resolve()])] if stated else []
    for file in filter(lambda one: KERNEL.search(text_of(one)), files):
        if file.suffix in {".cl", ".opencl"}:
            runs = [[*shared, *run[: run.index(file) + 1]] for run in lists if file in run]
            samples.append(
                Sample("opencl", list(dict.fromkeys(min(runs, key=len, default=[file]))))
            )
        else:
            is_hip = file.suffix == ".hip" or "hip/hip_runtime.h" in text_of(file)
            samples.append(Sample("hip" if is_hip else "cuda", [file]))
    return samples


def with_room(manifest: Any) -> Any:
    """Large arrays, indices of 0, one work-group and no claim that an array is only read."""
    for argument in manifest["arguments"]:
        if "role" in argument:
            argument.update(
                shape=[ELEMENTS // 16 if "fields" in argument else ELEMENTS], role="inout"
            )
            argument["fill"] = (
                0 if re.match(r"[iu]|char|short|long", argument.get("type", "u")) else 1
            )
    manifest["problem"] = dict.fromkeys(manifest["problem"], 64)
    if manifest.pop("problem_size", None):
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
        done = self.run(*init, "--language", language)
        if several := re.search(r"choose one of (.*) with --entry", done.stderr):
            entries = re.split(r", | or ", several[1])
            own = [
                name for name in entries if name.split(":")[-1] in text_of(self.sample.files[-1])
            ]
            done = self.run(*init, "--language", language, "--entry", (own or entries)[0])
        if done.returncode != 0:
            return done.stderr
        if language in CHECKS:
            done = self.run(
                product.BINARY, "check", self.manifest, "--variants=1", *CHECKS[language]
            )
        else:
            self.manifest.write_text(json.dumps(with_room(json.loads(self.manifest.read_text()))))
            done = self.run(product.BINARY, "sweep", self.manifest, "--budget=1")
        return "" if done.returncode == 0 else done.stdout + done.stderr

    def vendor_accepts(self) -> bool:
        """With the same folders, and the same macros unless they are a template's."""
        if self.sample.files[0].suffix == ".json":
            return True
        manifest = json.loads(self.manifest.read_text()) if self.manifest.exists() else {}
        flags = [f"-I{folder}" for folder in manifest.get("include_paths", [])]
        for name, values in manifest.get("parameters", {}).items():
            if not re.search(rf"\b{name}\b", manifest["entry"]):
                flags.append(f"-D{name}={str(values[0]).replace('False', '0')}")
        command = [*VENDORS[self.sample.language], *flags, "-o", "vendor.out"]
        if self.sample.language != "opencl":
            return self.run(*command, "-std=c++17", self.sample.files[0]).returncode == 0
        text = re.sub(r'(?m)^\s*(R"\(|\)")', "", "\n".join(map(text_of, self.sample.files)))
        return (
            self.run(*command, f"-I{self.sample.files[-1].parent}", "-", text=text).returncode == 0
        )


def outcome_of(sample: Sample) -> str:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as scratch:
        trial = Trial(sample, Path(scratch))
        fault = trial.fault()
        outcome = "passed" if not fault else "failed" if trial.vendor_accepts() else "refused"
    lines = [line for line in fault.splitlines() if re.search("error|crosstune:|failed", line)]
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
    print(
        "| Project | Language | Files | The vendor's compiler accepts | Pass |\n|---|---|---|---|---|"
    )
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
