"""himeno is tuned with one compiler, and then with another: from that, and by random search.

All of it is measured live. A variant counts as found when its gain over the default, from the
paired race, is within 5% of the gain that the final round of a long sweep gives its best.
"""

import json
import math
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

import product
from product import BINARY, BenchError

SOURCE_BUDGET = 100
RANDOM_BUDGET = 200
LONG_BUDGET = 260
SHORT_BUDGET = 12
SEEDS = 3
COLUMNS = [
    "himeno, live",
    "Long sweep's gain",
    "Random variants within 5%",
    "Random: evaluations",
    "Learning: evaluations",
    "Learning over random",
    f"Final round after {SHORT_BUDGET}, of the long sweep's",
]


def sweep(db: Path, platform: str, *options: str) -> Any:
    environment = {
        k: v for k, v in os.environ.items() if k not in ("CROSSTUNE_SERVER", "CROSSTUNE_CONFIG")
    }
    environment |= {"XDG_CACHE_HOME": f"{db.parent}/cache", "XDG_STATE_HOME": f"{db.parent}/state"}
    command = [str(BINARY), "sweep", "himeno", "--platform", platform]
    command += ["--db", str(db), "--json", *options]
    done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)["results"][0]


def race_gains(db: Path, platform: str) -> list[float]:
    """In the order of the search, which starts with the default. A failure gains nothing."""
    with closing(sqlite3.connect(db)) as store:
        rows = store.execute(
            "SELECT time_ns / coalesce(json_extract(metrics, '$.slowdown'), 1) FROM measurements m "
            "JOIN series s ON s.id = m.series JOIN platforms p ON p.id = s.platform "
            "WHERE p.name = ? AND round IS NULL ORDER BY m.id",
            [platform],
        ).fetchall()
    return [rows[0][0] / time_ns if time_ns else 0 for (time_ns,) in rows]


def measure(folder: Path, source: str, destination: str) -> list[str]:
    sweep(folder / "source.db", source, "--budget", str(SOURCE_BUDGET))
    long = folder / "long.db"
    sweep(long, destination, "--strategy", "random", "--budget", str(RANDOM_BUDGET))
    gain = sweep(long, destination, "--budget", str(LONG_BUDGET))["gain"]
    drawn = race_gains(long, destination)[1:RANDOM_BUDGET]
    hits = sum(found >= 0.95 * gain for found in drawn)
    # Both searches spend their first evaluation on the default.
    draws = math.log(0.5) / math.log1p(-min(max(hits, 1) / len(drawn), 0.99))
    by_chance = 1 if 0.95 * gain <= 1 else 1 + math.ceil(draws)
    counts, finals = [], []
    for seed in range(1, SEEDS + 1):
        db = Path(shutil.copy(folder / "source.db", folder / f"short{seed}.db"))
        result = sweep(db, destination, "--budget", str(SHORT_BUDGET), "--seed", str(seed))
        finals.append(result["gain"] / gain)
        found = [n for n, own in enumerate(race_gains(db, destination), 1) if own >= 0.95 * gain]
        counts.append(min(found, default=math.inf))
    return [
        f"{source} to {destination}",
        f"{gain:.2f}",
        f"{hits} of {len(drawn)}",
        str(by_chance),
        ", ".join(f"{n:g}" if n <= SHORT_BUDGET else f">{SHORT_BUDGET}" for n in counts),
        f"{median(counts) / by_chance:.2f}",
        ", ".join(f"{final:.2f}" for final in finals),
    ]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    # With g++ the default is close to the best, which leaves a search nothing to find.
    platforms = sorted(product.platforms(), key=lambda platform: platform.compiler != "gcc")
    if len(platforms) < 2:
        raise BenchError("live transfer needs two platforms, such as g++ and clang++")
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        return [(COLUMNS, [measure(Path(folder), platforms[0].name, platforms[-1].name)])]
