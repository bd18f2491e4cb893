#!/usr/bin/env python3
"""Tunes applications that you have built, and times `crosstune run` against them afresh.

Each line of the file is `FOLDER | COMMAND | CHECK`. CHECK is a shell command that gets the output
of a tuned run on its standard input, and must succeed.
"""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from product import BINARY
from ratios import paired_ratio

COLUMNS = ["Command", "Regions changed", "Runs", "The sweep's gain", "Gain afterwards", "Own check"]
PAIRS = 9


def timed(line: list[str], folder: str) -> tuple[float, bytes]:
    start = time.perf_counter()
    output = subprocess.check_output(line, cwd=folder, stderr=subprocess.STDOUT)
    return time.perf_counter() - start, output


def gain_text(gain: float, low: float, high: float) -> str:
    return f"{gain:.2f} ({low:.2f} to {high:.2f})"


def row_of(folder: str, command: str, check: str) -> list[str]:
    plain = shlex.split(command)
    tuned = [str(BINARY), "run", "--", *plain]
    sweep = subprocess.check_output([BINARY, "sweep", "--json", "--", *plain], cwd=folder)
    (result,) = json.loads(sweep)["results"]
    report = result["application"]
    changed = sum(region["changed"] for region in report["regions"]) if report["kept"] else 0
    claimed = found = "nothing to gain"
    if report["kept"]:
        times: dict[bool, list[float]] = {False: [], True: []}
        for run in range(2 * PAIRS):
            is_tuned = (run + 1) // 2 % 2 == 1
            times[is_tuned].append(timed(tuned if is_tuned else plain, folder)[0])
        ratio = paired_ratio(times[False], times[True])
        claimed = gain_text(result["gain"], **result["gain_interval"])
        found = gain_text(ratio.median, ratio.low, ratio.high)
    output = timed(tuned, folder)[1]
    passes = subprocess.run(check, shell=True, cwd=folder, input=output).returncode == 0
    return [
        f"`{command}`",
        f"{changed} of {len(report['regions'])}",
        f"{report['tuning_runs']} + {report['timing_runs']}",
        claimed,
        found if report["kept"] else "unchanged",
        "passes" if passes else "FAILS",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    lines = parser.parse_args().file.read_text().splitlines()
    for cells in (COLUMNS, ["---"] * len(COLUMNS)):
        print(f"| {' | '.join(cells)} |")
    for line in [line for line in lines if line]:
        with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as scratch:
            os.environ["CROSSTUNE_DB"] = f"{scratch}/results.db"
            row = row_of(*(part.strip() for part in line.split("|", 2)))
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
