"""A server's sweeps and results. Each dictionary is as /v1/openapi.json describes it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Optional, cast

from .errors import InputError, Unavailable
from .program import call
from .transport import Transport

Json = dict[str, Any]
Problem = Optional[Mapping[str, int]]

BATCH = 1000
POLL_S = 0.2
# Long enough for a server to be restarted.
PATIENCE_S = 120


def problem_text(problem: Problem) -> str:
    return ",".join(f"{name}={size}" for name, size in (problem or {}).items())


def flat_record(columns: Json, *groups: tuple[str, Mapping[str, Any]]) -> Json:
    """Flat. A name that is taken gets its group's before it, as in `settings.status`."""
    record = dict(columns)
    for group, values in groups:
        for name, value in values.items():
            record[f"{group}.{name}" if name in record else name] = value
    return record


class Server:
    """Faults are raised. The defaults are CROSSTUNE_SERVER, CROSSTUNE_TOKEN, CROSSTUNE_CA_FILE
    and CROSSTUNE_PLAIN_HTTP."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        timeout_s: float = 120,
        ca_file: str | os.PathLike[str] | None = None,
        plain_http: bool | None = None,
    ) -> None:
        self.url = url or os.environ.get("CROSSTUNE_SERVER", "")
        self._token = (token or os.environ.get("CROSSTUNE_TOKEN") or "").strip()
        if not self.url:
            raise InputError("give the server's URL, or set CROSSTUNE_SERVER")
        trusted = os.fspath(ca_file) if ca_file else os.environ.get("CROSSTUNE_CA_FILE", "")
        if plain_http is None:
            plain_http = os.environ.get("CROSSTUNE_PLAIN_HTTP") == "1"
        self._transport = Transport(self.url, self._token, timeout_s, trusted, plain_http)
        #: What the `crosstune` program needs to reach the same server.
        self.environment = {
            "CROSSTUNE_TOKEN": self._token,
            "CROSSTUNE_CA_FILE": trusted,
            "CROSSTUNE_PLAIN_HTTP": str(int(plain_http)),
        }

    def _call(self, path: str, query: Json | None = None, body: Json | None = None) -> Json:
        return cast(Json, self._transport.call(path, query, body))

    def kernels(self) -> list[Json]:
        return list(self._call("/v1/kernels")["kernels"])

    def platforms(self) -> list[Json]:
        return list(self._call("/v1/platforms")["platforms"])

    def best(self, kernel: str, platform: str, problem: Problem = None) -> Json:
        query = {"kernel": kernel, "platform": platform, "problem": problem_text(problem)}
        return self._call("/v1/best", query)

    def best_many(self, questions: Iterable[Mapping[str, Any]]) -> list[Json]:
        """A question has the arguments of `best`, and an answer `best` or `error`."""
        asked, answers = [dict(question) for question in questions], []
        for start in range(0, len(asked), BATCH):
            batch = {"questions": asked[start : start + BATCH]}
            answers += self._call("/v1/look-ups", body=batch)["answers"]
        return answers

    def sweep(
        self,
        kernel: str | os.PathLike[str],
        problems: Sequence[Mapping[str, int]] = (),
        platforms: Sequence[str] = (),
        budget: int | str | None = None,
        strategy: str = "auto",
        seed: int = 1,
    ) -> Json:
        """Queues it and returns. `kernel` is a name, or the path of a folder or a kernel.json."""
        options = {"budget": budget, "strategy": strategy, "seed": seed}
        if isinstance(kernel, str) and os.sep not in kernel and not kernel.endswith(".json"):
            sizes = [{name: int(size) for name, size in one.items()} for one in problems]
            named = {"kernel": kernel, "problems": sizes, "platforms": list(platforms)}
            return self._call("/v1/sweeps", body={**named, **options})
        arguments = [f"--{name}={value}" for name, value in options.items() if value is not None]
        arguments += [f"--problem={problem_text(problem)}" for problem in problems if problem]
        arguments += [f"--platform={platform}" for platform in platforms]
        return self._submit_files(os.path.abspath(kernel), arguments)

    def _submit_files(self, path: str, arguments: list[str]) -> Json:
        # Which files belong to a kernel decides its version, so only the program gathers them.
        command = ["sweep", path, "--detach", "--json", f"--server={self.url}", *arguments]
        return call(command, self.environment).json()

    def wait(self, sweep: Mapping[str, Any] | int, timeout_s: float | None = None) -> Json:
        """The sweep once it is done, failed or cancelled. Raises TimeoutError."""
        number = sweep if isinstance(sweep, int) else sweep["id"]
        start = answered = time.monotonic()
        while True:
            try:
                report = self._call(f"/v1/sweeps/{number}")
                if report["state"] not in ("running", "waiting"):
                    return report
                answered = time.monotonic()
            except Unavailable:
                if time.monotonic() - answered > PATIENCE_S:
                    raise
            if timeout_s is not None and time.monotonic() - start >= timeout_s:
                raise TimeoutError(f"sweep {number} has not ended after {timeout_s} s")
            time.sleep(POLL_S)

    def cancel(self, sweep: Mapping[str, Any] | int) -> Json:
        number = sweep if isinstance(sweep, int) else sweep["id"]
        return self._call(f"/v1/sweeps/{number}/cancel", body={})

    def measurements(
        self,
        kernel: str,
        problem: Problem = None,
        platforms: Sequence[str] = (),
        statuses: Sequence[str] = (),
    ) -> Iterator[Json]:
        """One flat record each, with a column for each given size, setting and metric."""
        query: Json = {"kernel": kernel, "problem": problem_text(problem), "limit": BATCH}
        query |= {"platforms": ",".join(platforms), "status": ",".join(statuses)}
        while True:
            page = self._call("/v1/measurements", query)
            for row in page["measurements"]:
                groups = [(name, row.pop(name)) for name in ("settings", "metrics", "context")]
                yield flat_record({"kernel": kernel, **row}, ("problem", problem or {}), *groups)
            if page["next"] is None:
                return
            query["after"] = page["next"]

    def matrix(self, kernel: str, problem: Problem = None) -> list[Json]:
        """One record for each source and destination."""
        query = {"kernel": kernel, "problem": problem_text(problem)}
        columns = ("source", "destination", "status", "efficiency", "reason")
        return [
            flat_record({name: cell[name] for name in columns}, ("settings", cell["settings"]))
            for cell in self._call("/v1/matrix", query)["cells"]
        ]
