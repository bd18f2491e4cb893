"""Stands between agents and a server on loopback, notes what is acknowledged, and cuts the line."""

import json
import re
import socket
import socketserver
import struct
import threading
from collections import deque
from contextlib import suppress
from typing import IO, Any

# Where a batch's connection can be cut. After the last, the server has stored what the agent must
# send again.
CUTS = ("before the request", "within the request", "before the acknowledgement")

Fingerprint = tuple[str, int, bytes]


def fingerprint(settings: dict[str, Any], measured_ms: int, samples: bytes) -> Fingerprint:
    return json.dumps(settings, sort_keys=True), measured_ms, samples


def fingerprints(batch: Any) -> list[Fingerprint]:
    return [
        fingerprint(
            entry["settings"],
            entry["measured_at_ms"],
            struct.pack(f"<{len(entry['samples_ns'])}d", *entry["samples_ns"]),
        )
        for entry in batch["measurements"] + batch["round"] + batch["confirmation"]
    ]


def read_message(stream: IO[bytes]) -> tuple[bytes, bytes]:
    """An HTTP message's head and body. Throws ConnectionError if it is cut short."""
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        if not (line := stream.readline()):
            raise ConnectionError
        head += line
    length = sum(map(int, re.findall(rb"(?i)\ncontent-length: *(\d+)", head)))
    if len(body := stream.read(length)) < length:
        raise ConnectionError
    return head, body


class Relay(socketserver.StreamRequestHandler):
    server: "FaultProxy"

    def handle(self) -> None:
        proxy = self.server
        proxy.lines.add(self.connection)
        with suppress(OSError), socket.create_connection(("127.0.0.1", proxy.target)) as onward:
            with onward.makefile("rb") as answers:
                while self.pass_on(onward, answers):
                    pass
        proxy.lines.discard(self.connection)

    def pass_on(self, onward: socket.socket, answers: IO[bytes]) -> bool:
        proxy = self.server
        head, body = read_message(self.rfile)
        name, cut = None, None
        batch = json.loads(body) if head.startswith(b"POST /v1/batches") else None
        if batch and (held := fingerprints(batch)):
            name = (batch["lease"], batch["number"])
            proxy.offered[name] = held
            with suppress(IndexError):
                cut = proxy.cuts.popleft()
        if cut in CUTS[:2]:
            onward.sendall(head + body[: len(body) // 2] if cut == CUTS[1] else b"")
            return False
        onward.sendall(head + body)
        answer = b"".join(read_message(answers))
        if name and answer.startswith(b"HTTP/1.1 2"):
            proxy.acknowledged.append(name)
        if not cut:
            self.wfile.write(answer)
        return not cut


class FaultProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target: int) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.target = target
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.lines: set[socket.socket] = set()
        # The next batches with results in them are cut at these places.
        self.cuts: deque[str] = deque()
        self.offered: dict[tuple[str, int], list[Fingerprint]] = {}
        self.acknowledged: list[tuple[str, int]] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def cut_all(self) -> None:
        for line in list(self.lines):
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.shutdown()
        self.cut_all()
        self.server_close()
