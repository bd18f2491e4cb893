"""Speaks the agent's protocol over TLS at an agent's pace, and makes its times up."""

import asyncio
import hashlib
import json
import random
import socket
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from large_store import PARAMETERS, POINTS
from product import BenchError

FINALISTS = 8
SEARCH_SAMPLES = 7
ROUND_SAMPLES = 31


class Link:
    """One connection that is kept alive. Asyncio's own TLS would take a whole core."""

    def __init__(self, port: int, tls: ssl.SSLContext, token: str) -> None:
        self.port, self.tls, self.token = port, tls, token
        self.line: ssl.SSLSocket | None = None
        self.turn = asyncio.Lock()
        self.readable: asyncio.Future[None] | None = None

    def wake(self) -> None:
        if self.readable and not self.readable.done():
            self.readable.set_result(None)
        elif self.line and not self.turn.locked():
            # The server closes a connection after a long silence.
            with suppress(ssl.SSLWantReadError):
                self.line.recv(1)
                self.close()

    async def wait(self) -> None:
        self.readable = asyncio.get_running_loop().create_future()
        await self.readable

    async def open(self) -> ssl.SSLSocket:
        plain = socket.create_connection(("127.0.0.1", self.port))
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        plain.setblocking(False)
        self.line = self.tls.wrap_socket(plain, do_handshake_on_connect=False)
        asyncio.get_running_loop().add_reader(self.line.fileno(), self.wake)
        while True:
            try:
                self.line.do_handshake()
                return self.line
            except ssl.SSLWantReadError:
                await self.wait()

    async def receive(self, line: ssl.SSLSocket) -> bytes:
        while True:
            try:
                if part := line.recv(1 << 14):
                    return part
                raise BenchError("the server closed a connection")
            except ssl.SSLWantReadError:
                await self.wait()

    async def call(self, method: str, path: str, body: str = "") -> bytes:
        async with self.turn:
            line = self.line or await self.open()
            request = (
                f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer "
                f"{self.token}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            while request:
                try:
                    request = request[line.send(request) :]
                except ssl.SSLWantWriteError:
                    await asyncio.sleep(0.001)
            await self.wait()
            head, _, first = (await self.receive(line)).partition(b"\r\n\r\n")
            left = int(head.partition(b"Content-Length: ")[2] or 0) - len(first)
            parts = [first]
            while left > 0:
                parts.append(await self.receive(line))
                left -= len(parts[-1])
        if not head.startswith(b"HTTP/1.1 2"):
            raise BenchError(f"{method} {path}: {head.decode()}{first.decode()}")
        return b"".join(parts)

    def close(self) -> None:
        if self.line:
            asyncio.get_running_loop().remove_reader(self.line.fileno())
            self.line.close()
            self.line = None


class Device:
    """A platform with its own best. Its JSON is made once, to leave the cores to the server."""

    def __init__(self, platform: dict[str, Any], identity: str) -> None:
        self.platform, self.identity = platform, identity
        self.draw = random.Random(identity)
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
    """Hands in `pace` measurements a second. If it falls behind, it empties its spool at once.

    A real agent has a second connection for its heartbeats. Here they wait behind a batch.
    """

    def __init__(self, number: int, device: Device, pace: float, tally: Tally, link: Link) -> None:
        self.device, self.pace, self.tally, self.link = device, pace, tally, link
        self.id = hashlib.sha256(str(number).encode()).hexdigest()[:24]
        self.node = f"node{number:05}"
        self.draw = random.Random(number)
        self.context = json.dumps(
            {"node": self.node, "compiler": "simulated 1.0", "system": "simulated", "cache": "warm"}
        )
        self.lease: str | None = None
        self.ended: set[str] = set()
        self.sending = False
        self.due = self.leased_at = 0.0

    async def join(self) -> None:
        hello = {"agent": self.id, "node": self.node, "platforms": [self.device.platform]}
        await self.link.call("POST", "/v1/agents", json.dumps(hello))

    async def work(self, start_s: float) -> None:
        await asyncio.sleep(start_s * self.draw.random())
        await self.join()
        request = json.dumps({"platforms": [self.device.identity]})
        # The first job is cut short at random, so that jobs end evenly from the start.
        share = self.draw.random()
        while not self.tally.stopping:
            if text := await self.link.call("POST", f"/v1/agents/{self.id}/lease", request):
                # The histories are most of a job, and only a real search needs them parsed.
                job = json.loads(
                    text[: text.index(b'"histories":')] + text[text.rindex(b'"judged_by":') :]
                )
                await self.run_job(job, share)
                share = 1

    async def run_job(self, job: Any, share: float) -> None:
        self.lease, self.number = job["lease"], 0
        self.due = self.leased_at = time.monotonic()
        beating = asyncio.create_task(self.beat(job["lease"]))
        await self.link.call("GET", f"/v1/bundles/{job['bundle']}")
        await self.send([], [])
        entrants = job["candidates"]
        if job["kind"] == "tune":
            count = int(job["search"]["budget"]["evaluations"] * share)
            searched = self.draw.sample(self.device.searched, count)
            size = round(self.pace * job["batch_s"])
            for first in range(0, count, size):
                await self.send(searched[first : first + size], [])
            entrants = [*self.device.ranked[:FINALISTS], POINTS[0]]
        await self.send([], self.device.round_of(entrants))
        self.lease = None
        if beating.done():
            beating.result()
        self.tally.jobs += 1

    async def send(self, measurements: list[str], entries: list[str]) -> None:
        count = len(measurements) + len(entries)
        self.due += count / self.pace
        await asyncio.sleep(self.due - time.monotonic())
        if self.tally.stopping:
            raise asyncio.CancelledError
        self.number += 1
        if entries:
            self.ended.add(str(self.lease))
        end = '"done"' if entries else "null"
        body = (
            f'{{"lease":"{self.lease}","number":{self.number},"context":{self.context},'
            f'"measurements":[{",".join(measurements)}],"round":[{",".join(entries)}],'
            f'"progress":{{"phase":"searching","counts":{{"ok":{self.number}}}}},'
            f'"end":{end}}}'
        )
        start, self.sending = time.monotonic(), True
        await self.link.call("POST", "/v1/batches", body)
        self.sending = False
        self.tally.waits_s.append(time.monotonic() - start)
        self.tally.measurements += count

    async def beat(self, lease: str) -> None:
        """As often as an agent does under the default lease."""
        while True:
            await asyncio.sleep(min(max((time.monotonic() - self.leased_at) / 4, 1), 4))
            if lease in self.ended or self.tally.stopping:
                return
            reply = await self.link.call(
                "POST", f"/v1/agents/{self.id}/heartbeat", f'{{"leases":["{lease}"]}}'
            )
            # A job's own end takes its lease away too.
            if lease.encode() in reply and lease not in self.ended:
                self.tally.revoked += 1
