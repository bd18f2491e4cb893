"""One server under thousands of simulated agents. Their times are made up, but not its own."""

import asyncio
import gc
import json
import os
import re
import resource
import shutil
import sqlite3
import ssl
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from large_store import BUNDLE, PLATFORMS, POINTS, large_store
from product import BINARY, BenchError
from served_site import Site
from simulated_agent import Device, Link, SimulatedAgent, Tally

# The default size of a job.
BUDGET = 200
COLUMNS = [
    "Load",
    "Stored a second (target: 20,000)",
    "Over plain SQLite",
    "Jobs a second",
    "Wait for an acknowledgement, median and 99% (ms)",
    "Writer busy",
    "Server's cores",
    "Peak memory (MB; target: under 1,000)",
    "Bytes a measurement",
]


@dataclass(frozen=True)
class Load:
    agents: int
    # Each one's measurements a second.
    pace: float
    # The agents join over this time, and are timed 10 s after it.
    start_s: int
    seconds: int


LOADS = [Load(10_000, 2.2, 45, 40), Load(1000, 22, 5, 30)]


@dataclass(frozen=True)
class Reading:
    at_s: float
    measurements: int
    jobs: int
    waits: int
    writer_s: float
    cpu_s: float


def plain_sqlite_rate(folder: Path, rows_a_commit: int) -> float:
    """Rows of the same size and durability, with no index, server or scheduling."""
    rows = [(json.dumps(point), 1.0, bytes(56)) for point in POINTS[:rows_a_commit]]
    with closing(sqlite3.connect(folder / "plain.db")) as db:
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (a, b, c)"
        )
        start, commits = time.monotonic(), 0
        while time.monotonic() - start < 3:
            with db:
                db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
            commits += 1
        return commits * rows_a_commit / (time.monotonic() - start)


async def submit(admin: Link, sizes: range) -> None:
    """One job for each platform and size, of the kernel that the database is full of."""
    for first in sizes[::10]:
        problems = [
            {"nx": 1000 + 37 * n, "ny": 999} for n in range(first, min(first + 10, sizes.stop))
        ]
        request = {"bundle": BUNDLE, "problems": problems, "budget": BUDGET}
        await admin.call("POST", "/v1/sweeps", json.dumps(request))


async def gauge(link: Link, *names: str) -> float:
    """The sum of these metrics."""
    text = (await link.call("GET", "/metrics")).decode()
    return sum(map(float, re.findall(rf"(?m)^crosstune_(?:{'|'.join(names)}) (.*)", text)))


async def keep_submitting(user: Link, load: Load) -> None:
    """Brings work as fast as it is done. The queue stays short, so cross-application runs too."""
    size = 1
    while True:
        open_jobs = int(await gauge(user, "jobs_queued", "jobs_leased"))
        lacking = (load.agents * 11 // 10 - open_jobs) // len(PLATFORMS)
        await submit(user, range(size, size + lacking))
        size += max(lacking, 0)
        await asyncio.sleep(0.5)


async def read(site: Site, admin: Link, tally: Tally) -> Reading:
    writer_s = await gauge(admin, "writer_busy_seconds_total")
    ticks = Path(f"/proc/{site.server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    cpu_s = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    counts = (tally.measurements, tally.jobs, len(tally.waits_s))
    return Reading(time.monotonic(), *counts, writer_s, cpu_s)


async def enlist(site: Site, admin: Link, load: Load, tally: Tally) -> list[SimulatedAgent]:
    created = await admin.call("POST", "/v1/tokens", '{"name": "nodes", "role": "agent"}')
    token = json.loads(created)["token"]
    with closing(sqlite3.connect(site.database)) as db:
        identities = dict(db.execute("SELECT name, identity FROM platforms"))
    devices = [Device(platform, identities[platform["name"]]) for platform in PLATFORMS]
    agents = [
        SimulatedAgent(
            n, devices[n % len(devices)], load.pace, tally, Link(site.port, admin.tls, token)
        )
        for n in range(load.agents)
    ]
    # A sweep needs an agent of each platform. The others join as they start.
    await asyncio.gather(*(agent.join() for agent in agents[: len(devices)]))
    return agents


async def drive(site: Site, load: Load, tally: Tally) -> tuple[Reading, Reading]:
    tls = ssl.create_default_context(cafile=f"{site.database}.crt")
    tls.check_hostname = False
    token = site.token()
    admin = Link(site.port, tls, token)
    agents = await enlist(site, admin, load, tally)
    async with asyncio.TaskGroup() as group:
        submitting = group.create_task(keep_submitting(Link(site.port, tls, token), load))
        working = [group.create_task(agent.work(load.start_s)) for agent in agents]
        await asyncio.sleep(load.start_s + 10)
        first = await read(site, Link(site.port, tls, token), tally)
        await asyncio.sleep(load.seconds)
        last = await read(site, Link(site.port, tls, token), tally)
        tally.stopping = True
        while any(agent.sending for agent in agents):
            await asyncio.sleep(0.1)
        for task in [submitting, *working]:
            task.cancel()
    for agent in agents:
        agent.link.close()
    return first, last


def counts_of(file: Path) -> tuple[int, int, int]:
    """Its measurements, its bytes, and the leases that a job was given again after."""
    with closing(sqlite3.connect(file)) as db:
        counts: tuple[int, int, int] = db.execute(
            """
            SELECT (SELECT count(*) FROM measurements), page_count * page_size,
                (SELECT count(*) - count(DISTINCT job) FROM leases)
            FROM pragma_page_count, pragma_page_size"""
        ).fetchone()
    return counts


def measure(load: Load) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-", dir=BINARY.parent) as name:
        folder = Path(name)
        plain_rate = plain_sqlite_rate(folder, 22)
        shutil.copytree(large_store(5).parent, folder, dirs_exist_ok=True)
        os.sync()
        with closing(Site(BINARY, folder, folder / "results.db")) as site:
            before = counts_of(site.database)
            site.serve("--tls")
            tally = Tally()
            # The simulation shares the cores with the server.
            gc.disable()
            first, last = asyncio.run(drive(site, load, tally))
            gc.enable()
            status = Path(f"/proc/{site.server.pid}/status").read_text()
        # The server has been killed, so all that is in the file was on its way to disk by then.
        stored, size, lost = (now - then for now, then in zip(counts_of(site.database), before))
    if stored != tally.measurements or tally.revoked or lost:
        raise BenchError(
            f"{tally.measurements} were acknowledged and {stored} stored; "
            f"{max(tally.revoked, lost)} leases were lost"
        )
    seconds = last.at_s - first.at_s
    rate = (last.measurements - first.measurements) / seconds
    waits = sorted(tally.waits_s[first.waits : last.waits])
    (peak_kib,) = re.findall(r"VmHWM:\s*(\d+)", status)
    return [
        f"{load.agents:,} agents at {load.pace} a second",
        f"{rate:,.0f}",
        f"{rate / plain_rate:.2f}",
        f"{(last.jobs - first.jobs) / seconds:.0f}",
        f"{waits[len(waits) // 2] * 1e3:.0f}, {waits[len(waits) * 99 // 100] * 1e3:.0f}",
        f"{(last.writer_s - first.writer_s) / seconds:.0%}",
        f"{(last.cpu_s - first.cpu_s) / seconds:.2f}",
        f"{int(peak_kib) * 1024 / 1e6:.0f}",
        f"{size / stored:.0f}",
    ]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    return [(COLUMNS, [measure(load) for load in LOADS])]
