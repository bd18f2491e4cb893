"""How often a sweep and `compare` are right, on kernels whose true differences are known.

Each trial has a new database. The compile cache is shared, since it holds no result.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from product import BINARY, ROOT, BenchError

TRIALS = int(os.environ.get("TRIALS", "100"))
SAME_WORK = Path(os.environ.get("SAME_WORK", ROOT / "tests" / "cases" / "same-work"))
STEPS = 100_000
# Each step waits for the one before it, so the time is in proportion to the steps.
CHAIN = """extern "C" void chain(double* out) {
    unsigned long x = 1;
    for (long i = 0; i < %s; ++i) {
        x = x * x + 3;
        asm volatile("" : "+r"(x));
    }
    out[0] = 1;
}
extern "C" void chain_reference(double* out) { out[0] = 1; }
"""
# It streams through memory in bursts, as another user's job might.
NEIGHBOUR = """import random, time
data = bytearray(64 << 20)
while True:
    end = time.time() + random.uniform(0.05, 0.5)
    while time.time() < end:
        bytes(data)
    time.sleep(random.uniform(0.05, 0.5))
"""
Table = tuple[list[str], list[list[str]]]


def trial(*words: str | Path) -> Any:
    """The one result of a command. A `compare` that finds a slowdown exits with 1."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        line = [BINARY, *words, "--platform", "gcc", "--db", f"{folder}/results.db", "--json"]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
    if not done.stdout or len(results := json.loads(done.stdout)["results"]) != 1:
        raise BenchError(done.stdout + done.stderr)
    return results[0]


def write_chain(folder: Path, steps: str, **keys: Any) -> Path:
    folder.mkdir()
    (folder / "chain.cpp").write_text(CHAIN % steps)
    manifest = {
        "name": "chain",
        "language": "cpp",
        "source": "chain.cpp",
        "entry": "chain",
        "arguments": [{"name": "out", "type": "f64", "shape": [1], "role": "out"}],
        "verify": {"reference": "chain_reference"},
    }
    (folder / "kernel.json").write_text(json.dumps(manifest | keys))
    return folder


@contextmanager
def busy_neighbour() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) as process:
        try:
            yield
        finally:
            process.kill()


def of_trials(count: int) -> str:
    return f"{count} of {TRIALS}"


def defaults_kept() -> str:
    return of_trials(sum(not trial("sweep", SAME_WORK)["changed"] for _ in range(TRIALS)))


def same_work() -> Table:
    quiet = defaults_kept()
    with busy_neighbour():
        busy = defaults_kept()
    rows = [["Quiet", quiet, "95%"], ["Beside a busy neighbour", busy, "95%"]]
    return ["Machine", "Default kept", "Target"], rows


def coverage(intervals: list[Any], truth: float) -> list[str]:
    held = sum(one["low"] <= truth <= one["high"] for one in intervals)
    return [of_trials(held), f"{median(one['high'] - one['low'] for one in intervals):.3f}"]


def sweep_rows(folder: Path) -> Iterator[list[str]]:
    for percent in (2, 5, 20):
        steps = {"STEPS": [STEPS + STEPS * percent // 100, STEPS]}
        kernel = write_chain(folder / f"both{percent}", "STEPS", parameters=steps)
        results = [trial("sweep", kernel) for _ in range(TRIALS)]
        held = coverage([result["gain_interval"] for result in results], 1 + percent / 100)
        found = sum(bool(result["changed"]) for result in results)
        yield ["`sweep`", f"{percent}%", *held, of_trials(found)]


def compare_rows(folder: Path) -> Iterator[list[str]]:
    old = write_chain(folder / "old", str(STEPS))
    for percent in (0, 5):
        new = write_chain(folder / f"new{percent}", f"{STEPS} + {STEPS * percent // 100}")
        results = [trial("compare", old, new, "--fail-over", "3%") for _ in range(TRIALS)]
        held = coverage([result["interval"] for result in results], 1 + percent / 100)
        found = sum(result["fails"] for result in results)
        yield ["`compare --fail-over 3%`", f"{percent}%", *held, of_trials(found)]


def on_core(core: int, rows: Iterator[list[str]]) -> list[list[str]]:
    os.sched_setaffinity(threading.get_native_id(), {core})
    return list(rows)


def known_differences(folder: Path) -> Table:
    """The kernel has one thread, so the two commands each get a core, and run side by side."""
    cores = sorted(os.sched_getaffinity(0))
    with ThreadPoolExecutor() as pool:
        parts = pool.map(on_core, (cores[0], cores[-1]), (sweep_rows(folder), compare_rows(folder)))
    rows = [row for part in parts for row in part]
    return ["Command", "True difference", "Interval holds it", "Median width", "Reported"], rows


def tables() -> Iterator[Table]:
    yield same_work()
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        yield known_differences(Path(folder))
