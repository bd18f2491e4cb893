"""A server on loopback in a scratch folder, and the commands that are run against it."""

import base64
import http.client
import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from product import BenchError

Found = TypeVar("Found")


def wait_for(condition: Callable[[], Found | None], what: str, seconds: float = 120) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise BenchError(f"waited {seconds} s for {what}")
        time.sleep(0.005)
    return found


def bundle_of(manifest: dict[str, Any], source: str) -> dict[str, Any]:
    files = {"kernel.json": json.dumps(manifest), manifest["source"]: source}
    return {"files": {path: base64.b64encode(t.encode()).decode() for path, t in files.items()}}


class Api:
    def __init__(self, port: int, token: str = "") -> None:
        self.port, self.token = port, token

    def send(self, path: str, body: Any = None) -> tuple[int, bytes]:
        """A POST if there is a body."""
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as line:
            line.request(method, path, data, {"Authorization": f"Bearer {self.token}"})
            response = line.getresponse()
            return response.status, response.read()

    def call(self, path: str, body: Any = None) -> bytes:
        status, content = self.send(path, body)
        if status >= 300:
            raise BenchError(f"{path}: {content!r}")
        return content


class Site:
    """Logs go to `folder`. Every command is run after `prefix`."""

    def __init__(
        self, binary: Path, folder: Path, database: Path, prefix: Sequence[str] = ()
    ) -> None:
        self.program = [*prefix, str(binary)]
        self.folder, self.database = folder, database
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("CROSSTUNE", "XDG_"))}
        self.env |= {"HOME": str(folder), "CROSSTUNE_LOCK_DIR": str(folder)}
        self.processes: list[subprocess.Popen[bytes]] = []
        self.port = 0

    def start(self, log: str, *arguments: str) -> subprocess.Popen[bytes]:
        with (self.folder / f"{log}.log").open("a") as file:
            process = subprocess.Popen(
                [*self.program, *arguments], env=self.env, stdout=file, stderr=file
            )
        self.processes.append(process)
        return process

    def serve(self, *options: str) -> None:
        """On the port that it had before, if any. Returns once it listens."""
        log = self.folder / "server.log"
        before = log.stat().st_size if log.exists() else 0
        place = ["--db", str(self.database), "--listen", f"127.0.0.1:{self.port}"]
        self.server = self.start("server", "serve", *place, *options)

        def announced() -> re.Match[str] | None:
            text = log.read_bytes()[before:].decode()
            if self.server.poll() is not None:
                raise BenchError(f"the server did not start: {text}")
            return re.search(r"(https?://127\.0\.0\.1:(\d+)\S*) .*\n", text)

        found = wait_for(announced, "the server")
        self.url, self.port = found[1], int(found[2])

    def token(self) -> str:
        return Path(f"{self.database}.token").read_text().strip()

    def ask(self, *arguments: str) -> Any:
        """What a command prints with --json, about the database's file."""
        command = [*self.program, *arguments, "--db", str(self.database), "--json"]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        if done.returncode != 0:
            raise BenchError(f"{arguments[0]} failed: {done.stdout}{done.stderr}")
        return json.loads(done.stdout)

    def close(self) -> None:
        for process in self.processes:
            process.send_signal(signal.SIGKILL)
            process.wait()
