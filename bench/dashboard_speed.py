"""How soon the dashboard is drawn, and how large it is. The stores' times are made up."""

import gzip
import json
import shutil
import subprocess
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from product import BINARY, ROOT, BenchError
from ratios import paired_ratio
from store_speed import entries, write_cache

TIME_COLUMNS = [
    "View",
    "Measurements",
    "Drawn (ms)",
    "Target (ms)",
    "Over an empty database's page",
]
SIZE_COLUMNS = ["Page, script and styles (KB)", "As the server gzips them (KB; target: under 300)"]
LIMIT_COLUMNS = ["After a limit is chosen, at 100,000 points", "Median (ms)", "Longest (ms)"]
RUNS = 7
CELLS = "td[data-source]"
CHARTS = ".chart svg"
# Each is a view, its platforms, the points of each, what must be on the page, and the target.
CASES = [
    ("matrix", 5, 20_000, CELLS, 5 * 4, 1000),
    ("matrix", 50, 2_000, CELLS, 50 * 49, 400),
    ("kernel", 1, 100_000, CHARTS, 6, 2000),
    ("kernel", 5, 20_000, CHARTS, 7, 2000),
    ("kernel", 50, 2_000, CHARTS, 7, 2000),
]


def fill(folder: Path, platforms: int, points: int) -> None:
    cache, starts = folder / "cache.json", entries(points)
    for platform in range(platforms):
        write_cache(cache, starts, f"device {platform}", samples=8)
        # Or no parameter would matter, and the charts of importance would not be drawn.
        content = json.loads(cache.read_text())
        for row in content["cache"].values():
            row["time"] *= 1 + abs(row["vector"].bit_length() - platform % 8)
        cache.write_text(json.dumps(content))
        command = [str(BINARY), "import", str(cache), "--kernel", f"on-{platforms}"]
        subprocess.run([*command, "--db", folder / "full.db"], check=True, capture_output=True)


@contextmanager
def dashboard(store: Path) -> Iterator[str]:
    command = [str(BINARY), "dashboard", "--db", str(store), "--listen", "127.0.0.1:0"]
    with subprocess.Popen([*command, "--no-browser"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip() if process.stdout else ""
        finally:
            process.terminate()


def size_row(url: str) -> list[str]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    plain = sent = 0
    for path in (
        "",
        "assets/icon.svg",
        "assets/main.js",
        "assets/plot_marks.js",
        "assets/main.css",
    ):
        request = urllib.request.Request(url + path, headers={"Accept-Encoding": "gzip"})
        with opener.open(request) as response:
            body = response.read()
            sent += len(body)
            plain += len(gzip.decompress(body) if response.headers["Content-Encoding"] else body)
    return [f"{plain / 1000:.0f}", f"{sent / 1000:.0f}"]


def time_rows(full_url: str, empty_url: str) -> list[list[str]]:
    visits = [empty_url, ".welcome"]
    for view, platforms, _, selector, _, _ in CASES:
        visits += [f"{full_url}#/{view}?kernel=on-{platforms}", selector]
    tool = str(ROOT / "clients/dashboard/tools/time_to_draw.js")
    empty, *results = json.loads(subprocess.check_output(["node", tool, str(RUNS), *visits]))
    rows = []
    for (view, platforms, points, selector, count, target_ms), runs in zip(CASES, results):
        if any(run["found"] != count for run in runs):
            raise BenchError(f"the {view} view does not have {count} of {selector}: {runs}")
        times_ms = [run["ms"] for run in runs]
        ratio = paired_ratio(times_ms, [run["ms"] for run in empty])
        rows.append(
            [
                f"{view}, {platforms} platform{'s' if platforms > 1 else ''}",
                f"{platforms * points:,}",
                f"{median(times_ms):.0f}",
                str(target_ms),
                f"{ratio.median:.1f} ({ratio.low:.1f} to {ratio.high:.1f})",
            ]
        )
    return rows


def limit_rows(url: str) -> list[list[str]]:
    tool = str(ROOT / "clients/dashboard/tools/time_to_limit.js")
    clicks = json.loads(subprocess.check_output(["node", tool, f"{url}#/kernel?kernel=on-1"]))
    times_ms = {stage: [click[stage] for click in clicks] for stage in clicks[0]}
    return [
        [stage, f"{median(all_ms):.0f}", f"{max(all_ms):.0f}"] for stage, all_ms in times_ms.items()
    ]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    if not shutil.which("chromium") or not (ROOT / "clients/dashboard/node_modules").is_dir():
        raise BenchError(
            "the dashboard's benchmark needs chromium and Node; scripts/test adds them"
        )
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as name:
        folder = Path(name)
        for platforms, points in sorted({case[1:3] for case in CASES}):
            fill(folder, platforms, points)
        with dashboard(folder / "full.db") as full, dashboard(folder / "empty.db") as empty:
            return [
                (TIME_COLUMNS, time_rows(full, empty)),
                (LIMIT_COLUMNS, limit_rows(full)),
                (SIZE_COLUMNS, [size_row(full)]),
            ]
