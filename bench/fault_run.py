"""Sweeps with real agents while faults are dealt at random, and checks that nothing is lost."""

import json
import os
import random
import signal
import sqlite3
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from fault_proxy import CUTS, FaultProxy, Fingerprint, fingerprint
from product import BINARY, BenchError
from served_site import Api, Site, bundle_of, wait_for
from small_disk import SmallDisk

SEED = int(os.environ.get("FAULT_SEED", "1"))

# Two agents share the first platform's searches.
PLATFORMS = ["first", "first", "second"]
SERVE = ["--lease", "2"]
VARIANTS = 6
SOURCE = """
extern "C" int usleep(unsigned);
extern "C" void reference(double* out, int n) { for (int i = 0; i < n; ++i) out[i] = i; }
extern "C" void kernel(double* out, int n) { usleep(1000 * (1 + (P + n) % 3)); reference(out, n); }
"""
MANIFEST = {
    "name": "sleeper",
    "language": "cpp",
    "source": "kernel.cpp",
    "entry": "kernel",
    "problem": {"n": 8},
    "arguments": [
        {"name": "out", "type": "f64", "shape": ["n"], "role": "out"},
        {"name": "n", "type": "i32", "value": "n"},
    ],
    "parameters": {"P": list(range(VARIANTS))},
    "verify": {"reference": "reference"},
    "timeout_s": 60,
}


def workers_of(agent: int) -> list[int]:
    found = []
    for children in Path(f"/proc/{agent}/task").glob("*/children"):
        with suppress(OSError):
            for child in children.read_text().split():
                if b"worker" in Path(f"/proc/{child}/cmdline").read_bytes():
                    found.append(int(child))
    return found


def compare(proxy: FaultProxy, stored: Counter[Fingerprint]) -> list[str]:
    """What is wrong with the stored measurements, by what went over the wire."""
    acknowledged = Counter(one for name in set(proxy.acknowledged) for one in proxy.offered[name])
    offered = Counter(one for batch in proxy.offered.values() for one in batch)
    return [f"lost: {lost[:2]}" for lost in acknowledged - stored] + [
        f"doubled or made up: {extra[:2]}" for extra in stored - offered
    ]


def stored_in(site: Site) -> Counter[Fingerprint]:
    """From a backup, which is made only if the integrity check passes."""
    site.ask("integrity")
    copy = site.ask("backup", str(site.folder / "copy.db"))["file"]
    with closing(sqlite3.connect(copy)) as db:
        rows = db.execute("SELECT settings, measured_ms, samples_ns FROM measurements")
        return Counter(fingerprint(json.loads(row[0]), *row[1:]) for row in rows)


class FaultRun:
    """The database, the spools and the compile caches are all on the one small disk."""

    def __init__(self, binary: Path, folder: Path, disk: SmallDisk, seed: int) -> None:
        self.draw, self.disk = random.Random(seed), disk
        self.site = Site(binary, folder, disk.path / "results.db", disk.prefix)
        self.site.env["XDG_CACHE_HOME"] = str(disk.path / "cache")
        self.sweeps: list[int] = []
        self.dealt: Counter[str] = Counter()
        self.refusals = 0
        self.faults: dict[str, Callable[[], None]] = {
            "server killed": self.kill_server,
            "agent killed": self.kill_agent,
            "worker killed": self.kill_worker,
            "connection cut": self.cut_connections,
            "disk filled": self.fill_disk,
        }

    def call(self, path: str, body: Any = None) -> tuple[int, Any]:
        status, content = Api(self.site.port, self.site.env["CROSSTUNE_TOKEN"]).send(path, body)
        return status, json.loads(content or "null")

    def get(self, path: str) -> Any:
        status, content = self.call(path)
        if status != 200:
            raise BenchError(f"GET {path} was refused: {content}")
        return content

    def start_agent(self, number: int) -> None:
        config = self.site.folder / f"agent{number}.json"
        platform = {"name": PLATFORMS[number], "flags": ["-O1"]}
        config.write_text(json.dumps({"discover": False, "platforms": [platform]}))
        options = ["--config", str(config), "--state", str(self.disk.path / f"state{number}")]
        self.agents[number] = self.site.start(
            f"agent{number}", "agent", "--server", self.proxy.url, *options
        )

    def keep_busy(self) -> None:
        """Returns while a sweep is being worked on, with another behind it."""

        def busy() -> bool:
            jobs = self.get("/v1/queue")["jobs"]
            if len({str(job["problem"]) for job in jobs}) < 2:
                request = {
                    "bundle": bundle_of(MANIFEST, SOURCE),
                    "problems": [{"n": 8 + len(self.sweeps)}],
                    "platforms": sorted(set(PLATFORMS)),
                }
                status, sweep = self.call("/v1/sweeps", request)
                if status != 202:
                    raise BenchError(f"a sweep was refused: {sweep}")
                self.sweeps.append(sweep["id"])
            return any(job["state"] == "leased" for job in jobs)

        wait_for(busy, "an agent to take a job")

    def kill_server(self) -> None:
        self.site.server.kill()
        self.site.server.wait()
        time.sleep(self.draw.uniform(0, 0.5))
        self.site.serve(*SERVE)

    def kill_agent(self) -> None:
        number = self.draw.randrange(len(PLATFORMS))
        self.agents[number].kill()
        self.agents[number].wait()
        self.start_agent(number)

    def kill_worker(self) -> None:
        choice = self.draw.randrange(1 << 16)

        def killed() -> bool:
            self.keep_busy()
            if workers := [pid for agent in self.agents.values() for pid in workers_of(agent.pid)]:
                with suppress(ProcessLookupError):
                    os.kill(workers[choice % len(workers)], signal.SIGKILL)
                    return True
            return False

        wait_for(killed, "a worker to kill")

    def cut_connections(self) -> None:
        self.proxy.cut_all()
        self.proxy.cuts.append(self.draw.choice(CUTS))

    def fill_disk(self) -> None:
        """Reads must go on. A write may still fit in the journal, or else must get a 507."""
        until = time.monotonic() + self.draw.uniform(0.3, 3)
        while time.monotonic() < until:
            self.disk.fill()
            self.get(f"/v1/sweeps/{self.sweeps[-1]}")
            self.get("/v1/matrix?kernel=sleeper")
            miss = {"kernel": "probe", "platform": {"name": "first"}}
            status, content = self.call("/v1/misses", {"misses": [miss]})
            if status >= 300 and status != 507:
                raise BenchError(f"a write to the full disk got {content}")
            self.refusals += status == 507
            time.sleep(0.05)
        self.disk.empty()

    def deal(self, count: int) -> None:
        kinds = (list(self.faults) * count)[:count]
        self.draw.shuffle(kinds)
        for kind in kinds:
            time.sleep(self.draw.uniform(0, 1))
            self.keep_busy()
            self.faults[kind]()
            self.dealt[kind] += 1

    def check_sweeps(self) -> None:
        wait_for(lambda: not self.get("/v1/queue")["total"], "every sweep to end", 600)
        for number in self.sweeps:
            sweep = self.get(f"/v1/sweeps/{number}")
            problem = f"n={sweep['results'][0]['problem']['n']}"
            cells = self.get(f"/v1/matrix?kernel=sleeper&problem={problem}")["cells"]
            # No fault may be taken for one of a variant.
            if (
                sweep["state"] != "done"
                or any(result["counts"] != {"ok": VARIANTS} for result in sweep["results"])
                or [cell["status"] for cell in cells] != ["measured"] * 2
            ):
                raise BenchError(f"a sweep ended badly: {json.dumps([sweep, cells])}")

    def run(self, count: int) -> Counter[Fingerprint]:
        """Returns what is stored. Throws BenchError if a promise was broken."""
        with ExitStack() as stack:
            stack.enter_context(closing(self.site)).serve(*SERVE)
            token = (self.disk.outside / "results.db.token").read_text().strip()
            self.site.env["CROSSTUNE_TOKEN"] = token
            self.proxy = stack.enter_context(closing(FaultProxy(self.site.port)))
            self.agents: dict[int, Any] = {}
            for number in range(len(PLATFORMS)):
                self.start_agent(number)
            wait_for(lambda: len(self.get("/v1/agents")["agents"]) == len(PLATFORMS), "the agents")
            self.deal(count)
            self.check_sweeps()
            if ended := [n for n, agent in self.agents.items() if agent.poll() is not None]:
                raise BenchError(f"agent {ended[0]} gave up")
            stored = stored_in(self.site)
        if wrong := compare(self.proxy, stored):
            raise BenchError("\n".join(wrong))
        return stored


@contextmanager
def fault_setting(disk_mb: int) -> Iterator[tuple[Path, Path, SmallDisk, int]]:
    """What a run is made from: the binary, a folder, a small disk and the seed."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as name:
        with closing(SmallDisk(Path(name) / "disk", disk_mb)) as disk:
            yield BINARY, Path(name), disk, SEED


def fault_table(
    counts: dict[str, int], proxy: FaultProxy, stored: Counter[Fingerprint]
) -> tuple[list[str], list[list[str]]]:
    figures = {
        "Seed": SEED,
        **{name.capitalize(): count for name, count in counts.items()},
        "Batches acknowledged again": len(proxy.acknowledged) - len(set(proxy.acknowledged)),
        "Measurements, none lost or doubled": stored.total(),
    }
    return list(figures), [[f"{figure:,}" for figure in figures.values()]]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    with fault_setting(96) as setting:
        run = FaultRun(*setting)
        stored = run.run(200)
    counts = {kind: run.dealt[kind] for kind in run.faults}
    counts |= {"writes refused": run.refusals, "sweeps, all done": len(run.sweeps)}
    return [fault_table(counts, run.proxy, stored)]
