"""A database of one kernel, swept on 50 platforms at 1,000 problems. Its times are made up."""

import itertools
import json
import math
import random
import sqlite3
import struct
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from product import BINARY, ROOT
from served_site import Api, Site, bundle_of, wait_for

PARAMETERS = {
    "threads": [32, 64, 96, 128, 192, 256, 512, 1024],
    "tile_x": [1, 2, 4, 8, 16, 32, 64, 128],
    "tile_y": [1, 2, 4, 8, 16, 32, 64, 128],
    "unroll": [1, 2, 4, 8],
}
POINTS = [dict(zip(PARAMETERS, values)) for values in itertools.product(*PARAMETERS.values())]
RANKS = list(itertools.product(*(range(len(values)) for values in PARAMETERS.values())))
MANIFEST = {
    "name": "generated",
    "language": "cpp",
    "source": "kernel.cpp",
    "entry": "kernel",
    "problem": {"nx": 1024, "ny": 1024},
    "arguments": [{"name": "out", "type": "f64", "shape": ["nx"], "role": "out"}],
    "parameters": PARAMETERS,
    "constraints": ["tile_x <= nx and tile_y <= ny"],
    "verify": {"reference": "reference"},
}
BUNDLE = bundle_of(MANIFEST, f"int used[] = {{{', '.join(PARAMETERS)}}};\n")
FAMILIES = ["amber", "basalt", "cobalt", "dune", "ember"]
PLATFORMS = [
    {
        "name": f"{family}-{model}",
        "device": f"{family} {model}",
        "cores": 64,
        "memory_bytes": 1 << 36,
    }
    for family in FAMILIES
    for model in range(100, 1100, 100)
]
PROBLEMS = [
    {"nx": round(1024 * 1.15**x), "ny": round(1024 * 1.2**y)}
    for x in range(40)
    for y in range(25)
]
# Of each series' measurements, these are in its final round and its cross-application.
FINALISTS, CROSS_APPLIED = 9, 31

# A point is slower by 3% for each unit of its squared distance from the series' best.
INSERT = """
INSERT INTO measurements (series, settings, status, time_ns, samples_ns, message, limit_compiling,
    round, context, load, measured_ms)
SELECT :series, p.settings, 'ok', t.time_ns, iif(:round IS NULL, t.few, t.many), '', 0,
    :round, 1, 0, :now
FROM {} p CROSS JOIN times t
ON t.distance = (a - :a) * (a - :a) + (b - :b) * (b - :b)
    + (c - :c) * (c - :c) + (d - :d) * (d - :d)
"""
SEARCH = INSERT.format("json_each(:ids) CROSS JOIN points") + "WHERE p.id = json_each.value"


def text_of(settings: dict[str, int]) -> str:
    return json.dumps(settings, separators=(",", ":"))


def add_templates(db: sqlite3.Connection) -> None:
    db.executescript(
        """
        CREATE TEMP TABLE points (id INTEGER PRIMARY KEY, settings, a, b, c, d);
        CREATE TEMP TABLE times (distance INTEGER PRIMARY KEY, time_ns, few, many);
        INSERT INTO contexts VALUES (1, '{"node":"generated"}')"""
    )
    rows = [(i, text_of(point), *RANKS[i]) for i, point in enumerate(POINTS)]
    db.executemany("INSERT INTO points VALUES (?, ?, ?, ?, ?, ?)", rows)
    draw = random.Random(1)
    for distance in range(sum(rank**2 for rank in RANKS[-1]) + 1):
        time_ns = 1e5 * (1 + 0.03 * distance)
        samples = struct.pack("<15d", *(time_ns * draw.uniform(0.997, 1.003) for _ in range(15)))
        db.execute(
            "INSERT INTO times VALUES (?, ?, ?, ?)", (distance, time_ns, samples[:56], samples)
        )


def best_of(platform: int, problem: dict[str, int]) -> int:
    """The models of a family differ a little, and larger problems like larger tiles."""
    family, model = divmod(platform, 10)
    x, y = (int(math.log2(problem[size] / 1024) / 2) for size in ("nx", "ny"))
    return ((family + model % 3) * 8 + x + family % 3) * 32 + (y + family) * 4 + model // 5 + 1


def add_problem(
    db: sqlite3.Connection, problem: dict[str, int], searches: list[str], platforms: list[int]
) -> None:
    bests = [best_of(platform, problem) for platform in range(len(PLATFORMS))]
    offered = list(dict.fromkeys([0, *bests, *range(CROSS_APPLIED)]))[:CROSS_APPLIED]
    name = ",".join(f"{size}={value}" for size, value in problem.items())
    for number, (platform, best) in enumerate(zip(platforms, bests)):
        added = "INSERT INTO series (kernel, problem, platform, space) VALUES (1, ?, ?, ?)"
        series = db.execute(added, (name, platform, len(POINTS))).lastrowid or 0
        values: dict[str, Any] = dict(
            zip("abcd", RANKS[best]), series=series, now=int(time.time() * 1000)
        )
        db.execute(
            SEARCH, values | {"round": None, "ids": searches[(series + number) % len(searches)]}
        )
        finalists = [0, *(best + step for step in (0, -1, 1, -4, 4, 32, 256, 5))]
        for kind, entrants in (("tune", finalists), ("cross_apply", offered)):
            added = "INSERT INTO rounds (series, kind, winner) VALUES (?, ?, ?)"
            entered = db.execute(added, (series, kind, text_of(POINTS[best]))).lastrowid
            db.execute(SEARCH, values | {"round": entered, "ids": json.dumps(entrants)})
    db.execute(
        """
        UPDATE series SET (visited, stored) = (
            SELECT count(DISTINCT settings), count(*) FROM measurements WHERE series = series.id)
        WHERE kernel = 1 AND problem = ?""",
        (name,),
    )


def add_results(file: Path, each: int) -> None:
    draw = random.Random(2)
    searched = each - FINALISTS - CROSS_APPLIED
    searches = [json.dumps(draw.sample(range(len(POINTS)), searched)) for _ in range(997)]
    with closing(sqlite3.connect(file)) as db:
        db.executescript(
            """
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
            DELETE FROM sweep_jobs; DELETE FROM jobs; DELETE FROM series;
            DELETE FROM agent_platforms; DELETE FROM agents"""
        )
        add_templates(db)
        ids = dict(db.execute("SELECT name, id FROM platforms"))
        for problem in PROBLEMS:
            add_problem(db, problem, searches, [ids[platform["name"]] for platform in PLATFORMS])
        db.commit()


def summarised(file: Path) -> int:
    with closing(sqlite3.connect(file)) as db:
        return int(db.execute("SELECT count(*) FROM problem_summaries").fetchone()[0])


def is_summarised_soon(file: Path) -> bool:
    time.sleep(1)
    return summarised(file) == len(PROBLEMS)


def large_store(millions: int) -> Path:
    """Made once, in the build folder, and then served until the server has summarised it."""
    file = ROOT / "build" / f"store-{millions}" / "results.db"
    made = file.with_name("made")
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as name:
        if not made.exists():
            for old in file.parent.iterdir():
                old.unlink()
            with closing(Site(BINARY, Path(name), file)) as site:
                site.serve()
                api = Api(site.port, site.token())
                api.call("/v1/agents", {"agent": "all", "platforms": PLATFORMS})
                api.call("/v1/sweeps", {"bundle": BUNDLE, "platforms": [PLATFORMS[0]["name"]]})
            add_results(file, millions * 10**6 // len(PLATFORMS) // len(PROBLEMS))
            made.touch()
        if summarised(file) < len(PROBLEMS):
            with closing(Site(BINARY, Path(name), file)) as site:
                start = time.monotonic()
                site.serve()
                wait_for(lambda: is_summarised_soon(file), "the summaries", 3600)
                made.write_text(f"{time.monotonic() - start:.0f}")
    return file
