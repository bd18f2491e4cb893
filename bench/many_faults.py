"""Deals thousands of faults to a server while scripted agents upload, and checks what is stored.

Real agents take over a second for each fault. These only number their batches, and send each until
it is acknowledged, as a spool does.
"""

import http.client
import json
import random
import sqlite3
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from fault_proxy import CUTS, FaultProxy, Fingerprint
from fault_run import compare, fault_setting, fault_table, stored_in
from large_store import BUNDLE, PLATFORMS, POINTS
from product import BenchError
from served_site import Api, Site, wait_for
from small_disk import SmallDisk

AGENTS = 4
SHARES = {"server killed": 2, "disk filled": 1, "connection cut": 7}


class ScriptedAgent(threading.Thread):
    """Each measurement has a time of its own, and every tenth batch a round with a new best."""

    def __init__(self, api: Api, job: Any, number: int) -> None:
        super().__init__(daemon=True)
        self.api, self.job, self.number = api, job, number
        self.best = POINTS[0]
        self.answers: Counter[int] = Counter()
        self.stopping = False

    def batch(self, number: int) -> Any:
        def entry(position: int, settings: Any, time_ns: float) -> Any:
            stamp = (number * AGENTS + self.number) * 3 + position
            return {"settings": settings, "samples_ns": [time_ns] * 7, "measured_at_ms": stamp}

        point = POINTS[1 + number % (len(POINTS) - 1)]
        entries = []
        if number % 10 == 0:
            entries, self.best = [entry(1, point, 50), entry(2, self.best, 100)], point
        return {
            "lease": self.job["lease"],
            "number": number,
            "measurements": [entry(0, point, 200)],
            "round": entries,
            "confirmation": [],
        }

    def run(self) -> None:
        number = 0
        while not self.stopping:
            batch, status = self.batch(number := number + 1), 0
            while status != 204:
                try:
                    status = self.api.send("/v1/batches", batch)[0]
                except (OSError, http.client.HTTPException):
                    status = 0
                self.answers[status] += 1
                time.sleep(0.008)


class ManyFaults:
    def __init__(self, binary: Path, folder: Path, disk: SmallDisk, seed: int) -> None:
        self.draw, self.disk = random.Random(seed), disk
        self.site = Site(binary, folder, disk.path / "results.db", disk.prefix)
        self.dealt: Counter[str] = Counter()
        self.agents: list[ScriptedAgent] = []

    def answers(self, *statuses: int) -> int:
        return sum(agent.answers[status] for agent in self.agents for status in statuses)

    def await_answer(self) -> None:
        before = self.answers(204, 507)
        wait_for(lambda: self.answers(204, 507) > before, "an answer to a batch")

    def deal(self, kind: str) -> None:
        if kind == "connection cut":
            # Each is taken by a batch of its own, so several can be under way.
            self.proxy.cuts.append(self.draw.choice(CUTS))
            wait_for(lambda: len(self.proxy.cuts) < AGENTS, "a batch to cut")
        elif kind == "server killed":
            self.await_answer()
            time.sleep(self.draw.uniform(0, 0.008))
            self.site.server.kill()
            self.site.server.wait()
            self.site.serve()
        else:
            self.disk.fill()
            self.await_answer()
            self.api.call("/v1/status")
            self.disk.empty()
        self.dealt[kind] += 1

    def start_agents(self) -> None:
        self.api.call("/v1/agents", {"agent": "all", "platforms": PLATFORMS[:AGENTS]})
        self.api.call("/v1/sweeps", {"bundle": BUNDLE})
        copy = self.site.ask("backup", str(self.site.folder / "first.db"))["file"]
        with closing(sqlite3.connect(copy)) as db:
            identities = db.execute("SELECT identity FROM platforms ORDER BY id").fetchall()
        through_proxy = Api(self.proxy.server_address[1], self.api.token)
        for number, identity in enumerate(identities):
            job = json.loads(self.api.call("/v1/agents/all/lease", {"platforms": identity}))
            self.agents.append(ScriptedAgent(through_proxy, job, number))
            self.agents[-1].start()

    def check_bests(self) -> None:
        for agent, platform in zip(self.agents, PLATFORMS):
            for problem in ("nx=1024", "nx=1025"):
                path = f"/v1/best?kernel=generated&platform={platform['name']}&problem={problem}"
                if json.loads(self.api.call(path))["settings"] != agent.best:
                    raise BenchError(f"{path} does not give the last best that was acknowledged")

    def run(self, count: int) -> Counter[Fingerprint]:
        """Returns what is stored. Throws BenchError if a promise was broken."""
        with ExitStack() as stack:
            stack.enter_context(closing(self.site)).serve()
            self.api = Api(
                self.site.port, (self.disk.outside / "results.db.token").read_text().strip()
            )
            self.proxy = stack.enter_context(closing(FaultProxy(self.site.port)))
            self.start_agents()
            kinds = (list(Counter(SHARES).elements()) * count)[:count]
            for kind in self.draw.sample(kinds, count):
                self.deal(kind)
            wait_for(lambda: not self.proxy.cuts, "the last cuts")
            for agent in self.agents:
                agent.stopping = True
            wait_for(lambda: not any(agent.is_alive() for agent in self.agents), "the last batches")
            if others := {status for agent in self.agents for status in agent.answers} - {
                0,
                204,
                507,
            }:
                raise BenchError(f"batches were answered with {others}")
            self.check_bests()
            stored = stored_in(self.site)
        if wrong := compare(self.proxy, stored):
            raise BenchError("\n".join(wrong[:10]))
        return stored


def tables() -> list[tuple[list[str], list[list[str]]]]:
    with fault_setting(128) as setting:
        run = ManyFaults(*setting)
        stored = run.run(10_000)
    counts = {kind: run.dealt[kind] for kind in SHARES} | {"writes refused": run.answers(507)}
    return [fault_table(counts, run.proxy, stored)]
