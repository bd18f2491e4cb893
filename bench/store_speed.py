"""Importing, and the matrix of a large store. The files are generated, and their times made up."""

import itertools
import json
import os
import random
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from product import BINARY, ROOT, BenchError

IMPORT_COLUMNS = [
    "Rows",
    "File (MB)",
    "Import (s)",
    "Over parsing to a tree (target: 3 or less)",
    "Over parsing with no tree",
    "Peak memory (MB)",
]
GROWTH_COLUMNS = ["File", "Rows", "Processor time (s)", "With ten times the rows (s)", "Ratio"]
MATRIX_COLUMNS = [
    "Platforms",
    "Measurements",
    "Store (GB)",
    "Whole command (ms; target: under 100)",
    "Over `crosstune --version`",
]
PARAMETERS = ["block_x", "block_y", "tile_x", "tile_y", "unroll", "vector"]
PLATFORMS = 50


def entries(rows: int) -> list[str]:
    """How each entry of a Kernel Tuner cache starts."""
    values = [2**power for power in range(8 if rows <= 8**6 else 11)]
    points = itertools.islice(itertools.product(values, repeat=6), rows)
    return [
        f'"{",".join(map(str, point))}": {json.dumps(dict(zip(PARAMETERS, point)))[:-1]}'
        for point in points
    ]


def write_cache(path: Path, starts: list[str], device: str, samples: int) -> None:
    """In a shuffled order, as a search leaves it. Every platform has dozens of near-ties."""
    draw = random.Random(device)
    header = {"device_name": device, "kernel_name": "generated", "tune_params_keys": PARAMETERS}
    noise = [", ".join(repr(1 + draw.random()) for _ in range(samples)) for _ in range(64)]
    lines = (
        f'{start}, "time": {1 + draw.random()}, "times": [{draw.choice(noise)}]}}'
        for start in draw.sample(starts, len(starts))
    )
    with path.open("w") as file:
        file.write(json.dumps(header)[:-1] + ', "cache": {\n' + next(lines))
        file.writelines(",\n" + line for line in lines)
        file.write("}}\n")


def timed(*command: str | Path) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.check_output(command, text=True)
    return time.perf_counter() - start, output


def peak_memory_mb(*command: str | Path) -> float:
    """Read while it runs: the usage that `wait` reports starts from this process's own."""
    peak_kb = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak_kb = int(line.split()[1])
            time.sleep(0.002)
    return peak_kb / 1000


def measure_import() -> list[list[str]]:
    table = []
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as name:
        folder = Path(name)
        parser, cache = folder / "parse_json", folder / "cache.json"
        source = ROOT / "bench/parse_json.cpp"
        subprocess.run(["g++", "-std=c++20", "-O2", "-DNDEBUG", source, "-o", parser], check=True)
        for rows in (20_000, 200_000):
            write_cache(cache, entries(rows), "device", samples=32)
            os.sync()
            runs = []
            for run in range(5):
                seconds, output = timed(
                    BINARY, "import", cache, "--json", "--db", folder / f"{rows}-{run}"
                )
                if json.loads(output)["imported"] != rows:
                    raise BenchError(f"the import gave {output}")
                runs.append(
                    (
                        seconds,
                        *(seconds / timed(parser, way, cache)[0] for way in ("tree", "check")),
                    )
                )
            memory_mb = peak_memory_mb(BINARY, "import", cache, "--db", folder / f"{rows}-memory")
            figures = [f"{median(column):.2f}" for column in zip(*runs)]
            table.append(
                [f"{rows:,}", f"{cache.stat().st_size / 1e6:.0f}", *figures, f"{memory_mb:.0f}"]
            )
    return table


def write_table(path: Path, rows: int, rows_of_a_size: int) -> None:
    """Four settings, each measured again and again."""
    draw = random.Random(rows)
    lines = (f"k,p,n={i // rows_of_a_size},{i % 4},{1 + draw.random()}\n" for i in range(rows))
    path.write_text("kernel,platform,problem,tile,time_ms\n" + "".join(lines))


def import_processor_seconds(file: Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as name:
        before = used()
        timed(BINARY, "import", file, "--db", Path(name) / "store.db")
        return used() - before


def measure_import_growth() -> list[list[str]]:
    shapes: list[tuple[str, int, Callable[[Path, int], None]]] = [
        ("A cache", 100_000, lambda path, rows: write_cache(path, entries(rows), "device", 7)),
        ("Four settings, repeated", 20_000, lambda path, rows: write_table(path, rows, rows)),
        ("A problem for every four rows", 2_000, lambda path, rows: write_table(path, rows, 4)),
    ]
    table = []
    for shape, rows, write in shapes:
        with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as name:
            files = Path(name) / "small", Path(name) / "large"
            write(files[0], rows)
            write(files[1], 10 * rows)
            runs = [[import_processor_seconds(file) for file in files] for _ in range(3)]
        small, large = (median(column) for column in zip(*runs))
        table.append([shape, f"{rows:,}", f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"])
    return table


def measure_matrix() -> list[list[str]]:
    table = []
    for rows in (10_000, 100_000):
        with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as name:
            cache, store = Path(name) / "cache.json", Path(name) / "store.db"
            starts = entries(rows)
            for platform in range(PLATFORMS):
                write_cache(cache, starts, f"device {platform}", samples=8)
                timed(BINARY, "import", cache, "--db", store)
            os.sync()
            runs = [
                (
                    *timed(BINARY, "matrix", "generated", "--json", "--db", store),
                    timed(BINARY, "--version")[0],
                )
                for _ in range(21)
            ]
            if json.loads(runs[0][1])["scored_cells"] != PLATFORMS * (PLATFORMS - 1):
                raise BenchError("the matrix has missing cells")
            table.append(
                [
                    str(PLATFORMS),
                    f"{PLATFORMS * rows:,}",
                    f"{store.stat().st_size / 1e9:.2f}",
                    f"{1000 * median(run[0] for run in runs):.0f}",
                    f"{median(run[0] / run[2] for run in runs):.1f}",
                ]
            )
    return table
