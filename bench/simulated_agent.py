"""Speaks the agent's protocol over TLS at an agent's pace, and makes its times up."""

import asyncio
import hashlib
import itertools
import json
import random
import ssl
import time
from dataclasses import dataclass, field
from typing import Any

from product import BenchError

PARAMETERS = {
    "tile_x": [1, 2, 4, 8, 16, 32, 64, 128],
    "tile_y": [1, 2, 4, 8, 16, 32, 64, 128],
    "threads": [32, 64, 96, 128, 192, 256, 512, 1024],
    "unroll": [1, 2, 4, 8],
}
POINTS = [dict(zip(PARAMETERS, values)) for values in itertools.product(*PARAMETERS.values())]
FINALISTS = 8
SEARCH_SAMPLES = 7
ROUND_SAMPLES = 31


class Link:
    """One connection that is kept alive, and opened again if the server has closed it."""

    def __init__(self, port: int, tls: ssl.SSLContext, token: str) -> None:
        self.port, self.tls, self.token = port, tls, token
        self.stream: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, method: str, path: str, body: str = "") -> bytes:
        if self.stream is None or self.stream[0].at_eof():
            self.close()
            self.stream = await asyncio.open_connection("127.0.0.1", self.port, ssl=self.tls)
        reader, writer = self.stream
        writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nAuthorization: Bearer "
            f"{self.token}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        length = head.partition(b"Content-Length: ")[2].partition(b"\r")[0]
        content = await reader.readexactly(int(length or 0))
        if not head.startswith(b"HTTP/1.1 2"):
            raise BenchError(f"{method} {path}: {head.decode()}{content.decode()}")
        return content

    def close(self) -> None:
        if self.stream:
            self.stream[1].transport.abort()


class Device:
    """A platform with its own best. Its JSON is made once, to leave the cores to the server."""

    def __init__(self, name: str) -> None:
        self.platform = {"name": name, "device": name, "cores": 64, "memory_bytes": 1 << 36}
        self.identity = ""
        self.draw = random.Random(name)
        self.times: dict[tuple[int, ...], float] = {
            self.key(point): 1e5 * (1 + 9 * self.draw.random() ** 0.5) for point in POINTS
        }
        self.ranked = sorted(POINTS, key=lambda point: self.times[self.key(point)])
        self.searched = [self.measure(point, SEARCH_SAMPLES) for point in POINTS]
        self.entrants: dict[tuple[int, ...], str] = {}

    @staticmethod
    def key(settings: dict[str, int]) -> tuple[int, ...]:
        return tuple(settings[name] for name in PARAMETERS)

    def measure(self, settings: dict[str, int], samples: int) -> str:
        time_ns = self.times[self.key(settings)]
        return json.dumps(
            {
                "settings": settings,
                "status": "ok",
                "samples_ns": [time_ns * (1 + self.draw.random() / 100) for _ in range(samples)],
                "load": 0.5,
                "measured_at_ms": int(time.time() * 1000),
                "metrics": {"slowdown": 1.0},
            },
            separators=(",", ":"),
        )

    def round_of(self, entrants: list[dict[str, int]]) -> list[str]:
        for settings in entrants:
            if self.key(settings) not in self.entrants:
                self.entrants[self.key(settings)] = self.measure(settings, ROUND_SAMPLES)
        return [self.entrants[self.key(settings)] for settings in entrants]


@dataclass
class Tally:
    measurements: int = 0
    jobs: int = 0
    revoked: int = 0
    waits_s: list[float] = field(default_factory=list)
    stopping: bool = False


class SimulatedAgent:
    """Hands in `pace` measurements a second. If it falls behind, it empties its spool at once."""

    def __init__(self, number: int, device: Device, pace: int, tally: Tally) -> None:
        self.device, self.pace, self.tally = device, pace, tally
        self.id = hashlib.sha256(str(number).encode()).hexdigest()[:24]
        self.node = f"node{number:04}"
        self.draw = random.Random(number)
        self.context = json.dumps(
            {"node": self.node, "compiler": "simulated 1.0", "system": "simulated", "cache": "warm"}
        )
        self.lease: str | None = None
        self.ended: set[str] = set()
        self.polling = False
        self.due = self.leased_at = 0.0

    async def join(self, port: int, tls: ssl.SSLContext, token: str) -> None:
        self.link, self.beat_link = Link(port, tls, token), Link(port, tls, token)
        hello = {"agent": self.id, "node": self.node, "platforms": [self.device.platform]}
        await self.link.call("POST", "/v1/agents", json.dumps(hello))
        await self.beat_link.call("GET", "/healthz")

    async def work(self) -> None:
        await asyncio.sleep(self.draw.random())
        request = json.dumps({"platforms": [self.device.identity]})
        # The first job is cut short at random, so that jobs end evenly from the start.
        share = self.draw.random()
        while not self.tally.stopping:
            self.polling = True
            text = await self.link.call("POST", f"/v1/agents/{self.id}/lease", request)
            self.polling = False
            if text:
                # The histories are most of a job, and only a real search needs them parsed.
                before, _, rest = text.partition(b'"histories":')
                job = json.loads(before + rest[rest.index(b'"judged_by":') :])
                await self.run_job(job, share)
                share = 1

    async def run_job(self, job: Any, share: float) -> None:
        self.lease, self.number = job["lease"], 0
        self.due = self.leased_at = time.monotonic()
        await self.link.call("GET", f"/v1/bundles/{job['bundle']}")
        await self.send([], [])
        entrants = job["candidates"]
        if job["kind"] == "tune":
            count = int(job["search"]["budget"]["evaluations"] * share)
            searched = self.draw.sample(self.device.searched, count)
            for first in range(0, count, self.pace):
                if self.tally.stopping:
                    return
                await self.send(searched[first : first + self.pace], [])
            entrants = [*self.device.ranked[:FINALISTS], POINTS[0]]
        self.ended.add(job["lease"])
        await self.send([], self.device.round_of(entrants))
        self.lease = None
        self.tally.jobs += 1

    async def send(self, measurements: list[str], entries: list[str]) -> None:
        count = len(measurements) + len(entries)
        self.due += count / self.pace
        await asyncio.sleep(self.due - time.monotonic())
        self.number += 1
        end = '"done"' if entries else "null"
        body = (
            f'{{"lease":"{self.lease}","number":{self.number},"context":{self.context},'
            f'"measurements":[{",".join(measurements)}],"round":[{",".join(entries)}],'
            f'"progress":{{"phase":"searching","counts":{{"ok":{self.number * self.pace}}}}},'
            f'"end":{end}}}'
        )
        start = time.monotonic()
        await self.link.call("POST", "/v1/batches", body)
        self.tally.waits_s.append(time.monotonic() - start)
        self.tally.measurements += count

    async def beat(self) -> None:
        """As often as an agent does under the default lease."""
        while True:
            age = time.monotonic() - self.leased_at if self.lease else 0
            await asyncio.sleep(min(max(age / 4, 1), 4))
            if lease := self.lease:
                path = f"/v1/agents/{self.id}/heartbeat"
                reply = await self.beat_link.call("POST", path, f'{{"leases":["{lease}"]}}')
                # A job's own end takes its lease away too.
                if lease.encode() in reply and lease not in self.ended:
                    self.tally.revoked += 1
