"""One server under a thousand simulated agents. Their times are made up; the server's are real."""

import asyncio
import gc
import json

import os
import re
import resource
import sqlite3
import ssl
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from product import BINARY, BenchError
from served_site import Site, bundle_of
from simulated_agent import PARAMETERS, POINTS, Device, Link, SimulatedAgent, Tally

AGENTS = 1000
PLATFORMS = 10
KERNELS = 20
WARM_UP_S = 10
COLUMNS = [
    "Load",
    "Stored a second (target: 20,000)",
    "Over plain SQLite",
    "Jobs a second",
    "Wait for an acknowledgement, median and 99% (ms)",
    "Writer busy",
    "Server's cores",
    "Peak memory (MB; target: under 300)",
    "Bytes a measurement",
]


@dataclass(frozen=True)
class Load:
    name: str
    pace: int
    budget: int
    seconds: int
    open_jobs: int = AGENTS + 100


LOADS = [
    Load("22 a second each, jobs of 1,000", 22, 1000, 40),
    Load("60 a second each, jobs of 2,000", 60, 2000, 40),
    Load("22 a second each, jobs of 200", 22, 200, 20),
    Load("The same, but 900 agents idle", 22, 200, 20, open_jobs=100),
]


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


async def submit(admin: Link, budget: int, sizes: range) -> None:
    """One job for each platform and size."""
    for number in range(min(KERNELS, len(sizes))):
        manifest = {
            "name": f"simulated{sizes[number] % KERNELS}",
            "language": "cpp",
            "source": "kernel.cpp",
            "entry": "kernel",
            "problem": {"n": 1},
            "arguments": [{"name": "out", "type": "f64", "shape": ["n"], "role": "out"}],
            "parameters": PARAMETERS,
            "verify": {"reference": "reference"},
        }
        request = {
            "bundle": bundle_of(manifest, f"int used[] = {{{', '.join(PARAMETERS)}}};\n"),
            "problems": [{"n": n} for n in sizes[number::KERNELS]],
            "budget": budget,
        }
        await admin.call("POST", "/v1/sweeps", json.dumps(request))


async def gauge(link: Link, *names: str) -> float:
    """The sum of these metrics."""
    text = (await link.call("GET", "/metrics")).decode()
    return sum(map(float, re.findall(rf"(?m)^crosstune_(?:{'|'.join(names)}) (.*)", text)))


async def keep_submitting(user: Link, load: Load) -> None:
    """Brings work as fast as it is done. The queue stays short, so cross-application runs too."""
    size = 1
    while True:
        lacking = (
            load.open_jobs - int(await gauge(user, "jobs_queued", "jobs_leased"))
        ) // PLATFORMS
        await submit(user, load.budget, range(size, size + lacking))
        size += max(lacking, 0)
        await asyncio.sleep(0.2)


async def read(site: Site, admin: Link, tally: Tally) -> Reading:
    writer_s = await gauge(admin, "writer_busy_seconds_total")
    ticks = Path(f"/proc/{site.server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    cpu_s = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    counts = (tally.measurements, tally.jobs, len(tally.waits_s))
    return Reading(time.monotonic(), *counts, writer_s, cpu_s)


async def enlist(site: Site, admin: Link, load: Load, tally: Tally) -> list[SimulatedAgent]:
    created = await admin.call("POST", "/v1/tokens", '{"name": "nodes", "role": "agent"}')
    devices = [Device(f"device{number}") for number in range(PLATFORMS)]
    agents = [SimulatedAgent(n, devices[n % PLATFORMS], load.pace, tally) for n in range(AGENTS)]
    token = json.loads(created)["token"]
    await asyncio.gather(*(agent.join(site.port, admin.tls, token) for agent in agents))
    with closing(sqlite3.connect(site.database)) as db:
        identities = dict(db.execute("SELECT name, identity FROM platforms"))
    for device in devices:
        device.identity = identities[device.platform["name"]]
    return agents


async def drive(site: Site, load: Load, tally: Tally) -> tuple[Reading, Reading]:
    tls = ssl.create_default_context(cafile=f"{site.database}.crt")
    tls.check_hostname = False
    token = Path(f"{site.database}.token").read_text().strip()
    admin = Link(site.port, tls, token)
    agents = await enlist(site, admin, load, tally)
    async with asyncio.TaskGroup() as group:
        working = [group.create_task(agent.work()) for agent in agents]
        others = [group.create_task(agent.beat()) for agent in agents]
        others.append(group.create_task(keep_submitting(Link(site.port, tls, token), load)))
        await asyncio.sleep(WARM_UP_S)
        first = await read(site, admin, tally)
        await asyncio.sleep(load.seconds)
        last = await read(site, Link(site.port, tls, token), tally)
        tally.stopping = True
        for task in others + [task for task, agent in zip(working, agents) if agent.polling]:
            task.cancel()
    for agent in agents:
        agent.link.close()
        agent.beat_link.close()
    return first, last


def measure(load: Load) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-", dir=BINARY.parent) as name:
        folder = Path(name)
        plain_rate = plain_sqlite_rate(folder, load.pace)
        with closing(Site(BINARY, folder, folder / "results.db")) as site:
            site.serve("--tls")
            tally = Tally()
            # The simulation shares the cores with the server.
            gc.disable()
            first, last = asyncio.run(drive(site, load, tally))
            gc.enable()
            status = Path(f"/proc/{site.server.pid}/status").read_text()
        # The server has been killed, so all that is in the file was on its way to disk by then.
        stored = site.ask("integrity")["measurements"]
        size = site.database.stat().st_size
    if stored != tally.measurements or tally.revoked:
        raise BenchError(
            f"{tally.measurements} were acknowledged and {stored} stored; "
            f"{tally.revoked} leases were lost"
        )
    seconds = last.at_s - first.at_s
    rate = (last.measurements - first.measurements) / seconds
    waits = sorted(tally.waits_s[first.waits : last.waits])
    (peak_kib,) = re.findall(r"VmHWM:\s*(\d+)", status)
    return [
        load.name,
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
