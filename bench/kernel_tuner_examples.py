#!/usr/bin/env python3
"""Runs Kernel Tuner's own examples with their imports changed, and compares the valid variants.

With --peer, Kernel Tuner runs each too. It gets GCC under the names nvc++ and nvfortran, as
crosstune uses for those. --sample and --small make both sides do less, in the same way.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from product import BINARY, ROOT

# The examples' sizes, which are for GPUs, and those that a processor gets through.
SMALL = {
    "4096": "256",
    "2048": "128",
    "800000000": "800000",
    "80000000": "80000",
    "100000000": "100000",
}

# It records what each call of tune_kernel returns, and then runs the example.
RECORDER = """
import importlib, json, random, runpy, sys
tuner, example, sample = importlib.import_module(sys.argv[1]), sys.argv[2], int(sys.argv[3])
tune_kernel, calls = tuner.tune_kernel, []

def recorded(name, source, size, arguments, parameters, **options):
    if sample:
        draw, stated = random.Random(0), options.get("restrictions", [])
        drawn = [{k: draw.choice(v) for k, v in parameters.items()} for _ in range(5000)]
        valid = [tuple(p.values()) for p in drawn if all(eval(one, {}, p) for one in stated)]
        kept = list(dict.fromkeys(valid))[:sample]
        parameters = {k: sorted({one[i] for one in kept}) for i, k in enumerate(parameters)}
        terms = [" + ".join(f"({k} != {v})" for k, v in zip(parameters, one)) for one in kept]
        options["restrictions"] = [" or ".join(f"({term}) < 1" for term in terms)]
    results, env = tune_kernel(name, source, size, arguments, parameters, **options)
    valid = [one for one in results if isinstance(one.get("time"), float)]
    calls.append(sorted([int(one[k]) for k in parameters] for one in valid))
    json.dump(calls, open("calls.recorded", "w"))
    return results, env

tuner.tune_kernel, sys.argv = recorded, [example]
if example.startswith("test_"):
    sys.exit(importlib.import_module("pytest").main(["-qx", "--tb=line", "-rsf", example]))
runpy.run_path(example, run_name="__main__")
"""
STAND_IN = """#!/bin/bash
for flag; do
    case $flag in
    -fast) flags+=(-O3) ;; -acc*) flags+=(-fopenacc) ;; -mp*) flags+=(-fopenmp) ;;
    *) flags+=("$flag") ;;
    esac
done
exec {} "${{flags[@]}}"
"""


def with_our_imports(text: str) -> str:
    text = re.sub(r"(?m)^from kernel_tuner\b", "from crosstune.kernel_tuner", text)
    return re.sub(r"(?m)^import kernel_tuner$", "from crosstune import kernel_tuner", text)


def run(example: Path, options: argparse.Namespace, is_peer: bool) -> tuple[Any, str]:
    """The valid variants of each call, and the last line of output if it failed."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as work:
        folder = shutil.copytree(example.parent, Path(work, "example"))
        for file in filter(Path.is_file, folder.iterdir()):
            text = file.read_text() if is_peer else with_our_imports(file.read_text())
            smaller = re.sub(r"\b\d+\b", lambda size: SMALL.get(size[0], size[0]), text)
            file.write_text(smaller if options.small else text)
        for name, compiler in {"nvc++": "g++", "nvfortran": "gfortran"}.items() if is_peer else ():
            Path(work, name).write_text(STAND_IN.format(compiler))
            Path(work, name).chmod(0o755)
        environment = os.environ | {
            "PATH": f"{work}:{os.environ['PATH']}",
            "PYTHONPATH": str(options.clone if is_peer else ROOT / "clients/python"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "XDG_CACHE_HOME": f"{work}/cache",
            "XDG_STATE_HOME": f"{work}/state",
            "CROSSTUNE_DB": f"{work}/results.db",
            "CROSSTUNE_PROGRAM": os.environ.get("CROSSTUNE_PROGRAM", str(BINARY)),
        }
        module = "kernel_tuner" if is_peer else "crosstune.kernel_tuner"
        done = subprocess.run(
            [options.python, "-c", RECORDER, module, example.name, str(options.sample)],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        record = folder / "calls.recorded"
        calls = json.loads(record.read_text()) if record.exists() else []
    if options.verbose:
        print(done.stdout, file=sys.stderr)
    faults = re.findall(r"\w*(?:Error|Unsupported|NoDevice)\b: .*|^SKIPPED.*", done.stdout, re.M)
    has_failed = done.returncode != 0 or "SKIPPED" in done.stdout
    return calls, (faults or [f"status {done.returncode}"])[-1][:170] if has_failed else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=lambda path: Path(path).resolve(), help="of Kernel Tuner")
    parser.add_argument("patterns", nargs="+", metavar="GLOB", help="such as 'opencl/*.py'")
    parser.add_argument("--python", default=sys.executable, help="has what the examples import")
    parser.add_argument("--peer", action="store_true", help="also run Kernel Tuner")
    parser.add_argument("--sample", type=int, default=0, help="variants for each call")
    parser.add_argument("--small", action="store_true", help="replace the largest sizes")
    parser.add_argument("--verbose", action="store_true", help="show the examples' output")
    options = parser.parse_args()
    examples = options.clone / "examples"
    print("| Example | Valid variants in each call | With Kernel Tuner | The same |")
    for example in (one for glob in options.patterns for one in sorted(examples.glob(glob))):
        sides = [run(example, options, is_peer) for is_peer in (False, True)[: 1 + options.peer]]
        cells = [
            f"{' '.join(str(len(one)) for one in calls)} {why}".strip() for calls, why in sides
        ]
        same = (
            ("yes" if sides[0][0] and sides[0][0] == sides[1][0] else "no") if options.peer else ""
        )
        row = [str(example.relative_to(examples)), *[*cells, ""][:2], same]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
