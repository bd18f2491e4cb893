"""Look-ups in a large database, over HTTP against nginx and inside a process."""

import itertools
import json
import os
import random
import re
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from large_store import BUNDLE, FAMILIES, PLATFORMS, POINTS, PROBLEMS, large_store
from product import BINARY, ROOT, BenchError
from ratios import paired_ratio
from served_site import Api, Site, wait_for

Table = tuple[list[str], list[list[str]]]

CONNECTIONS = 32
PAIRS = 7
SECONDS = 2
# More than one run gets through. A third are exact, and there are 50,000 of those.
REQUESTS = 150_000
BATCHES_PER_S, BATCH, BATCHES_A_ROUND = 20, 50, 5

NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log stderr;
events {{}}
http {{
  access_log off; keepalive_requests 1000000000; root {folder}; default_type application/json;
  open_file_cache max=10;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{ listen 127.0.0.1:{port}; }}
}}
"""
FROM_FILE = """
all, n = {}, 0
init = function(words)
  for line in io.lines(words[1]) do
    all[#all + 1] = "GET " .. line .. " HTTP/1.1\\r\\nHost: 127.0.0.1\\r\\n\\r\\n"
  end
end
request = function() n = n % #all + 1; return all[n] end
"""


def about(problem: dict[str, int]) -> str:
    return f"kernel=generated&problem=nx={problem['nx']},ny={problem['ny']}"


def best(platform: object, problem: dict[str, int]) -> str:
    return f"/v1/best?{about(problem)}&platform={platform}"


def different_requests(seed: int) -> list[str]:
    """A third each: exact, a size that was not swept, and such a size on an unknown platform."""
    draw = random.Random(seed)
    names = [str(platform["name"]) for platform in PLATFORMS]
    unknown = [f"{family}-{model}" for family in [*FAMILIES, "flint"] for model in (1500, 2000)]
    asked = {best(name, problem) for name in names for problem in PROBLEMS}
    for platforms, count in ((names, REQUESTS * 2 // 3), (unknown, REQUESTS)):
        while len(asked) < count:
            sizes = {size: int(1000 * 2 ** draw.uniform(0, 7.5)) for size in ("nx", "ny")}
            asked.add(best(draw.choice(platforms), sizes))
    return draw.sample(sorted(asked), REQUESTS)


class Uploader:
    """Plays an agent with several jobs. It sends searches, and rounds that change their bests."""

    def __init__(self, api: Api, store: Path) -> None:
        self.api, self.numbers, self.uploaded = api, itertools.count(1), 0
        self.platform = PLATFORMS[7]["name"]
        api.call("/v1/agents", {"agent": "uploader", "platforms": [PLATFORMS[7]]})
        request = {"bundle": BUNDLE, "problems": PROBLEMS[::50], "platforms": [self.platform]}
        self.sweep = json.loads(api.call("/v1/sweeps", request))["id"]
        with closing(sqlite3.connect(store)) as db:
            known = db.execute(
                "SELECT identity FROM platforms WHERE name = ?", [self.platform]
            ).fetchone()
        self.jobs = [
            json.loads(api.call("/v1/agents/uploader/lease", {"platforms": known}))
            for _ in PROBLEMS[::50]
        ]

    def send(self, with_round: bool) -> tuple[dict[str, int], dict[str, int]]:
        """Returns the problem and its best."""
        number = next(self.numbers)
        draw = random.Random(number)
        job = draw.choice(self.jobs)
        rows = [
            {"settings": point, "samples_ns": [9e5] * 7} for point in draw.sample(POINTS, BATCH)
        ]
        batch = {"lease": job["lease"], "number": number, "measurements": rows}
        if with_round:
            winner = draw.choice([point for point in POINTS[1:] if point != job["best"]])
            batch["round"] = [
                {"settings": point, "samples_ns": [time_ns] * 7}
                for point, time_ns in ((winner, 9e4), (job["best"], 1e5))
            ]
            job["best"] = winner
        self.api.call("/v1/batches", batch)
        self.uploaded += BATCH
        return job["problem"], job["best"]

    @contextmanager
    def uploading(self) -> Iterator[None]:
        stop = threading.Event()

        def keep_sending() -> None:
            due = time.monotonic()
            for number in itertools.count():
                if stop.wait(due - time.monotonic()):
                    return
                self.send(number % BATCHES_A_ROUND == 0)
                due += 1 / BATCHES_PER_S

        thread = threading.Thread(target=keep_sending)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


def timed_ms(api: Api, path: str) -> float:
    start = time.monotonic()
    api.call(path)
    return (time.monotonic() - start) * 1e3


class Served:
    """A large store behind a server that has one core."""

    def __init__(self, stack: ExitStack, folder: Path, millions: int, core: int) -> None:
        self.store = large_store(millions)
        self.first_summary_s = self.store.with_name("made").read_text()
        folder.mkdir()
        site = stack.enter_context(
            closing(Site(BINARY, folder, self.store, ["taskset", "-c", str(core)]))
        )
        start = time.monotonic()
        site.serve()
        self.start_ms = (time.monotonic() - start) * 1e3
        self.api = Api(site.port, site.token())
        self.first_ms = max(timed_ms(self.api, path) for path in different_requests(0)[:30])
        self.uploader = Uploader(self.api, self.store)
        stack.callback(self.api.call, f"/v1/sweeps/{self.uploader.sweep}/cancel", {})

    def after_changes_ms(self) -> float:
        times = []
        for _ in range(30):
            problem, settings = self.uploader.send(True)
            near = best(self.uploader.platform, problem | {"nx": problem["nx"] + 1})
            times += [timed_ms(self.api, near), timed_ms(self.api, best("flint-1", problem))]
            for path in (near, best(self.uploader.platform, problem)):
                if json.loads(self.api.call(path))["settings"] != settings:
                    raise BenchError(f"{path} does not give the best that was just stored")
        return max(times)


@dataclass(frozen=True)
class Load:
    per_s: float
    p99_ms: float
    most_ms: float


def wrk(core: int, port: int, folder: Path) -> Load:
    command = [
        "taskset",
        "-c",
        str(core),
        "wrk",
        "-t1",
        f"-c{CONNECTIONS}",
        f"-d{SECONDS}s",
        "--latency",
    ]
    script = [
        "-s",
        f"{folder}/requests.lua",
        f"http://127.0.0.1:{port}",
        "--",
        f"{folder}/requests",
    ]
    output = subprocess.check_output([*command, *script], text=True)
    rate = re.search(r"Requests/sec:\s*([\d.]+)", output)
    p99 = re.search(r"99%\s+([\d.]+)(us|ms|s)", output)
    most = re.search(r"Latency\s+\S+\s+\S+\s+([\d.]+)(us|ms|s)", output)
    if not rate or not p99 or not most or "Non-2xx" in output or "Socket errors" in output:
        raise BenchError(f"wrk met faults:\n{output}")
    return Load(
        float(rate[1]),
        *(float(one[1]) * {"us": 1e-3, "ms": 1, "s": 1e3}[one[2]] for one in (p99, most)),
    )


def start_nginx(stack: ExitStack, core: int, folder: Path, body_bytes: int) -> int:
    (folder / "v1").mkdir()
    (folder / "v1" / "best").write_bytes(b" " * body_bytes)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port: int = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(folder=folder, port=port))
    command = ["taskset", "-c", str(core), "nginx", "-e", "stderr", "-c", f"{folder}/nginx.conf"]
    stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
    wait_for((folder / "pid").exists, "nginx")
    return port


def ratio_text(top: list[float], bottom: list[float]) -> str:
    ratio = paired_ratio(top, bottom)
    return f"{ratio.median:.2f} ({ratio.low:.2f} to {ratio.high:.2f})"


def rate_table(servers: list[Served], nginx: int, core: int, folder: Path) -> Table:
    (folder / "requests.lua").write_text(FROM_FILE)
    loads: list[list[Load]] = [[] for _ in range(len(servers) + 1)]
    for pair in range(PAIRS):
        (folder / "requests").write_text("\n".join(different_requests(1 + pair)))
        for server, own in zip(servers, loads):
            with server.uploader.uploading():
                own.append(wrk(core, server.api.port, folder))
            if own[-1].per_s * SECONDS > REQUESTS:
                raise BenchError("requests were repeated; make SECONDS smaller")
            # The server follows the last change meanwhile, and not while another is timed.
            time.sleep(4)
        loads[-1].append(wrk(core, nginx, folder))
    rates = [[load.per_s for load in own] for own in loads]
    columns = [
        "Server",
        "Requests a second",
        "Over nginx (target: 0.5)",
        "p99, median and worst (ms; target: 5)",
        "Longest (ms)",
    ]
    return columns, [
        [
            name,
            f"{median(rate):,.0f}",
            ratio_text(rate, rates[-1]),
            f"{median(load.p99_ms for load in own):.1f}, {max(load.p99_ms for load in own):.1f}",
            f"{max(load.most_ms for load in own):.0f}",
        ]
        for name, own, rate in zip(["5 million", "50 million", "nginx"], loads, rates)
    ]


def read_table(servers: list[Served]) -> Table:
    def row(name: str, times: list[list[float]]) -> list[str]:
        figures = [f"{median(own):.1f}" for own in times]
        return [name, *figures, ratio_text(times[1], times[0]) if len(times[0]) > 1 else ""]

    def in_turns(paths: list[str]) -> list[list[float]]:
        return [
            list(own)
            for own in zip(*([timed_ms(one.api, path) for one in servers] for path in paths))
        ]

    problems = [about(problem) for problem in PROBLEMS[3::77]]
    reads = {
        "A look-up, with its connection": different_requests(0)[30:530],
        "A matrix": [f"/v1/matrix?{one}" for one in problems],
        "The list of kernels": ["/v1/kernels"] * 7,
        "The status": ["/v1/status"] * 7,
        "A page of measurements": [f"/v1/measurements?{one}" for one in problems],
        "A problem's summary": [f"/v1/summary?{one}" for one in problems],
        "The portable settings": [f"/v1/portable?{one}" for one in problems],
    }
    rows = [row(name, in_turns(paths)) for name, paths in reads.items()]
    rows += [
        row("The slowest of the first 30 look-ups", [[one.first_ms] for one in servers]),
        row(
            "The slowest look-up straight after a new best",
            [[one.after_changes_ms()] for one in servers],
        ),
        row("Starting the server", [[one.start_ms] for one in servers]),
        ["Summarising it all, once (s)", *(one.first_summary_s for one in servers), ""],
    ]
    return ["Time (ms; target: 250)", "5 million", "50 million", "Ratio (target: 1.5)"], rows


def call_table(api: Api, folder: Path) -> Table:
    (folder / "settings.json").write_bytes(api.call("/v1/export?kernel=generated&format=settings"))
    link = [f"-L{BINARY.parent}", f"-Wl,-rpath,{BINARY.parent}", "-lcrosstune"]
    source, program = ROOT / "bench/look_up/in_process.cpp", folder / "in_process"
    subprocess.run(
        ["g++", "-std=c++20", "-O2", f"-I{ROOT}", source, "-o", program, *link], check=True
    )
    environment = {
        "CROSSTUNE_SETTINGS": str(folder / "settings.json"),
        "CROSSTUNE_PLATFORM": str(PLATFORMS[3]["name"]),
    }
    output = subprocess.check_output([program, "generated"], env=environment, text=True)
    rows = [line.split("|") for line in output.splitlines()]
    return ["In a process", "ns", "Over the map", "Allocations"], [
        [name, ns, f"{float(ns) / float(rows[0][1]):.2f}", count] for name, ns, count in rows
    ]


def tables() -> Iterator[Table]:
    cores = sorted(os.sched_getaffinity(0))
    if not shutil.which("nginx") or not shutil.which("wrk") or len(cores) < 2:
        raise BenchError("the look-up benchmark needs two cores, nginx and wrk on the PATH")
    if not (BINARY.parent / "libcrosstune.so").exists():
        subprocess.run(
            ["cmake", "--build", BINARY.parent, "-t", "crosstune_client"],
            check=True,
            capture_output=True,
        )
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="crosstune-bench-")))
        servers = [Served(stack, folder / str(size), size, cores[0]) for size in (5, 50)]
        yield call_table(servers[0].api, folder)
        yield read_table(servers)
        body_bytes = mean(len(servers[0].api.call(path)) for path in different_requests(0)[:300])
        os.sched_setaffinity(0, cores[-1:])
        stack.callback(os.sched_setaffinity, 0, cores)
        yield rate_table(
            servers, start_nginx(stack, cores[0], folder, round(body_bytes)), cores[-1], folder
        )
