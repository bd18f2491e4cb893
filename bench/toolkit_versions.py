#!/usr/bin/env python3
"""Compiles the suite with several releases of NVRTC and hipRTC, and prints Markdown.

Each folder holds one release's libraries, as the `lib` of a Conda environment does. Every value of
every setting is in at least one variant of each kernel.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import product

SUITE = product.ROOT / "kernels" / "suite"


def run(environment: dict[str, str], *arguments: str) -> Any:
    command = [str(product.BINARY), *arguments, "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise product.BenchError(done.stderr)
    return json.loads(done.stdout)


def covering_constraint(values: dict[str, list[Any]]) -> str:
    """Goes through all lists in step. The largest blocks come first, with the fewest of them."""
    lists = {name: items[::-1] if name == "threads" else items for name, items in values.items()}
    rows = [
        " and ".join(f"{name} == {items[row % len(items)]!r}" for name, items in lists.items())
        for row in range(max(map(len, lists.values())))
    ]
    return " or ".join(f"({row})" for row in rows)


def check_kernel(name: str, backend: str, scratch: Path, environment: dict[str, str]) -> list[Any]:
    """The variants that were compiled."""
    values = run(environment, "space", name, "--backend", backend)["values"]
    # Some kernels share a header.
    folder = shutil.copytree(SUITE, scratch / name) / name
    manifest = json.loads((folder / "kernel.json").read_text())
    manifest.pop("default", None)
    own = manifest.setdefault("backends", {}).setdefault(backend, {})
    own.pop("default", None)
    own["constraints"] = [*own.get("constraints", []), covering_constraint(values)]
    (folder / "kernel.json").write_text(json.dumps(manifest))
    architecture = "sm_90" if backend == "cuda" else "gfx90a"
    report = run(environment, "check", str(folder), "--arch", architecture, "--variants", "99")
    variants: list[Any] = report["platforms"][0]["variants"]
    for setting, wanted in values.items():
        missed = set(wanted) - {variant["settings"][setting] for variant in variants}
        # It is applied at launch, and has no effect where one loop is mapped.
        if missed and setting != "block_y":
            raise product.BenchError(f"{name}: no variant has {setting} in {missed}")
    return variants


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    folders = parser.parse_args().folders
    print("| Library | Kernels | Variants | Compiled |\n|---|---|---|---|")
    failed = False
    for folder in folders:
        names = ("libnvrtc.so.*", "libhiprtc.so.*", "libamdhip64.so.*")
        library = next(file for name in names for file in sorted(folder.glob(name))).resolve()
        backend = "cuda" if "nvrtc" in library.name else "hip"
        with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as scratch:
            roots = dict.fromkeys(("CUDA_HOME", "ROCM_PATH", "XDG_CACHE_HOME"), scratch)
            environment = {**os.environ, **roots, "LD_LIBRARY_PATH": str(folder)}
            kernels = sorted(path.parent.name for path in SUITE.glob("*/kernel.json"))
            variants = [
                {**variant, "kernel": name}
                for name in kernels
                for variant in check_kernel(name, backend, Path(scratch), environment)
            ]
        failures = [variant for variant in variants if variant["status"] != "ok"]
        for variant in failures:
            print(variant, file=sys.stderr)
        counts = (len(kernels), len(variants), len(variants) - len(failures))
        print(f"| {library.name} | {' | '.join(map(str, counts))} |", flush=True)
        failed = failed or bool(failures)
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
