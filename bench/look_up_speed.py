"""Look-ups over HTTP against nginx, and inside a process. The store's times are made up."""

import base64
import http.client
import itertools
import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from product import BINARY, ROOT, BenchError
from ratios import paired_ratio
from store_speed import PLATFORMS, entries, write_cache

STORE = ROOT / "build" / "look-up-store" / "store.db"
ROWS = 100_000
CONNECTIONS = 32
PAIRS = 7
EXACT = "/v1/best?kernel=generated&platform=device+7"
FALL_BACK = "/v1/best?kernel=generated&platform=new"
UPLOADED = "/v1/best?kernel=uploaded&platform=uploader&problem=nx=2000"
BATCHES_PER_S, BATCH = 20, 50

RATE_COLUMNS = ["Requests a second", "nginx", "Ratio (target: 0.7 or more)", "Body (bytes)"]
LATENCY_COLUMNS = [
    "Asked during uploads",
    "Requests a second",
    "p99 (ms; target: under 5)",
    "Measurements uploaded a second",
]
CALL_COLUMNS = ["In a process", "ns (target: under 50)", "Over the map", "Allocations"]

NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log stderr;
events {{}}
http {{
    access_log off; keepalive_requests 1000000000;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{ listen 127.0.0.1:{port}; default_type application/json; return 200 '{body}'; }}
}}
"""
NEVER_THE_SAME = """
n = 0
request = function() n = n + 1; return wrk.format(nil, wrk.path .. "&n=" .. n) end
"""


def large_store() -> Path:
    """Made once, in the build folder: it takes minutes."""
    if not STORE.exists():
        part, cache = STORE.with_suffix(".part"), STORE.with_name("cache.json")
        STORE.parent.mkdir(parents=True, exist_ok=True)
        starts = entries(ROWS)
        for platform in range(PLATFORMS):
            write_cache(cache, starts, f"device {platform}", samples=1)
            subprocess.run([BINARY, "import", cache, "--db", part], check=True, capture_output=True)
        cache.unlink()
        part.rename(STORE)
    return STORE


@contextmanager
def running(core: int, *command: str | Path) -> Iterator["subprocess.Popen[str]"]:
    pinned: list[str | Path] = ["taskset", "-c", str(core), *command]
    with subprocess.Popen(pinned, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


class Api:
    def __init__(self, port: int, token: str = "") -> None:
        self.port, self.token = port, token

    def call(self, path: str, body: Any = None) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, data, {"Authorization": f"Bearer {self.token}"})
        response = connection.getresponse()
        content = response.read()
        connection.close()
        if response.status >= 300:
            raise BenchError(f"{path}: {content!r}")
        return content


class Uploader:
    """Plays an agent: batches of a search, and each second a round that changes the best."""

    def __init__(self, api: Api, store: Path) -> None:
        self.api, self.numbers, self.uploaded = api, itertools.count(1), 0
        platform = {"name": "uploader", "device": "uploader", "cores": 2, "memory_bytes": 1 << 30}
        api.call("/v1/agents", {"agent": "uploader", "platforms": [platform]})
        manifest = {
            **{"name": "uploaded", "language": "c", "source": "k.c", "entry": "k"},
            "problem": {"nx": 2000, "ny": 1500},
            "arguments": [{"name": "out", "type": "f64", "shape": ["nx"], "role": "out"}],
            "parameters": {"a": list(range(BATCH)), "b": list(range(1000))},
        }
        source = "void k(double* out) { *out = a + b; }"
        files = {"kernel.json": json.dumps(manifest), "k.c": source}
        encoded = {name: base64.b64encode(text.encode()).decode() for name, text in files.items()}
        api.call("/v1/sweeps", {"bundle": {"files": encoded}})
        with closing(sqlite3.connect(store)) as db:
            known = db.execute("SELECT identity FROM platforms WHERE name = 'uploader'").fetchone()
        self.lease = json.loads(api.call("/v1/agents/uploader/lease", {"platforms": known}))[
            "lease"
        ]
        self.send()

    def send(self) -> None:
        number = next(self.numbers)
        rows = [
            {"settings": {"a": a, "b": number % 1000}, "samples_ns": [1000 + a] * 7}
            for a in range(BATCH)
        ]
        batch = {"lease": self.lease, "number": number, "measurements": rows}
        if number % BATCHES_PER_S == 1:
            # Its two entries take turns to win.
            winner = number // BATCHES_PER_S % 2
            batch["round"] = [
                {"settings": {"a": a, "b": 0}, "samples_ns": [500 if a == winner else 900] * 7}
                for a in (0, 1)
            ]
        self.api.call("/v1/batches", batch)
        self.uploaded += BATCH

    @contextmanager
    def uploading(self) -> Iterator[None]:
        stop = threading.Event()

        def keep_sending() -> None:
            due = time.monotonic()
            while not stop.wait(due - time.monotonic()):
                self.send()
                due += 1 / BATCHES_PER_S

        thread = threading.Thread(target=keep_sending)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


@dataclass(frozen=True)
class Load:
    per_s: float
    p99_ms: float


def wrk(core: int, port: int, path: str, seconds: int, *options: str) -> Load:
    command = ["taskset", "-c", str(core), "wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s"]
    url = f"http://127.0.0.1:{port}{path}"
    output = subprocess.check_output([*command, "--latency", *options, url], text=True)
    rate = re.search(r"Requests/sec:\s*([\d.]+)", output)
    p99 = re.search(r"99%\s+([\d.]+)(us|ms|s)", output)
    if not rate or not p99 or "Non-2xx" in output or "Socket errors" in output:
        raise BenchError(f"wrk met faults:\n{output}")
    return Load(float(rate[1]), float(p99[1]) * {"us": 1e-3, "ms": 1, "s": 1e3}[p99[2]])


def rate_row(api: Api, cores: list[int], folder: Path) -> list[str]:
    body = api.call(EXACT)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(folder=folder, port=port, body=body.decode()))
    with running(cores[0], "nginx", "-e", "stderr", "-c", folder / "nginx.conf"):
        time.sleep(0.5)
        if Api(port).call(EXACT) != body:
            raise BenchError("nginx serves other bytes")
        pairs = [
            [wrk(cores[-1], p, EXACT, 2).per_s for p in (api.port, port)] for _ in range(PAIRS)
        ]
    ours, theirs = ([pair[side] for pair in pairs] for side in (0, 1))
    ratio = paired_ratio(ours, theirs)
    spread = f"{ratio.median:.2f} ({ratio.low:.2f} to {ratio.high:.2f})"
    return [f"{median(ours):,.0f}", f"{median(theirs):,.0f}", spread, str(len(body))]


def latency_rows(api: Api, uploader: Uploader, core: int, folder: Path) -> list[list[str]]:
    (folder / "vary.lua").write_text(NEVER_THE_SAME)
    rows = []
    for title, path, *options in (
        ("An exact best", EXACT),
        ("An unknown platform", FALL_BACK),
        ("The best that the uploads change", UPLOADED),
        ("An exact best, no two requests alike", EXACT, "-s", str(folder / "vary.lua")),
    ):
        api.call(path)
        before, start = uploader.uploaded, time.monotonic()
        with uploader.uploading():
            load = wrk(core, api.port, path, 6, *options)
        rate = (uploader.uploaded - before) / (time.monotonic() - start)
        rows.append([title, f"{load.per_s:,.0f}", f"{load.p99_ms:.2f}", f"{rate:,.0f}"])
    return rows


def call_rows(api: Api, folder: Path) -> list[list[str]]:
    (folder / "settings.json").write_bytes(api.call("/v1/export?kernel=uploaded&format=settings"))
    link = [f"-L{BINARY.parent}", f"-Wl,-rpath,{BINARY.parent}", "-lcrosstune"]
    source, program = ROOT / "bench/look_up/in_process.cpp", folder / "in_process"
    subprocess.run(
        ["g++", "-std=c++20", "-O2", f"-I{ROOT}", source, "-o", program, *link], check=True
    )
    environment = {"CROSSTUNE_SETTINGS": str(folder / "settings.json")}
    output = subprocess.check_output([program, "uploaded"], env=environment, text=True)
    rows = [line.split("|") for line in output.splitlines()]
    return [[name, ns, f"{float(ns) / float(rows[0][1]):.2f}", count] for name, ns, count in rows]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    cores = sorted(os.sched_getaffinity(0))
    if not shutil.which("nginx") or not shutil.which("wrk") or len(cores) < 2:
        raise BenchError("the look-up benchmark needs two cores, nginx and wrk on the PATH")
    subprocess.run(
        ["cmake", "--build", BINARY.parent, "-t", "crosstune_client"],
        check=True,
        capture_output=True,
    )
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as name:
        folder = Path(name)
        store = Path(shutil.copy(large_store(), folder))
        os.sync()
        with running(cores[0], BINARY, "serve", "--db", store, "--listen", "127.0.0.1:0") as server:
            ports = (re.search(r"http://[\d.]+:(\d+)", line) for line in server.stderr or [])
            port = int(next(filter(None, ports))[1])
            api = Api(port, Path(f"{store}.token").read_text().strip())
            stored = json.loads(api.call("/v1/status"))["measurements"]
            if stored != PLATFORMS * ROWS:
                raise BenchError(f"{STORE} has {stored} measurements; delete it")
            uploader = Uploader(api, store)
            start = time.monotonic()
            api.call(FALL_BACK)
            first = [[f"{stored:,}", f"{time.monotonic() - start:.1f}"]]
            return [
                (RATE_COLUMNS, [rate_row(api, cores, folder)]),
                (LATENCY_COLUMNS, latency_rows(api, uploader, cores[-1], folder)),
                (["Measurements of the kernel", "First fall-back after a change (s)"], first),
                (CALL_COLUMNS, call_rows(api, folder)),
            ]
