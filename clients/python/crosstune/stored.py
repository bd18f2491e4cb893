"""What a local database or a server knows."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Optional, Union

from .errors import InputError
from .program import Outcome, call
from .server import Json, Problem, Server, flat_record, problem_text

if TYPE_CHECKING:
    from numpy.typing import NDArray

PathLike = Union[str, "os.PathLike[str]"]
ServerLike = Optional[Union[str, Server]]

# The results format T4 has its own words.
STATUSES = {
    "correct": "ok",
    "compile": "compile_error",
    "constraints": "unsupported",
    "runtime": "crash",
    "timeout": "timeout",
    "correctness": "wrong_result",
}


@dataclass(frozen=True)
class Store:
    """With neither, the program's own defaults hold: CROSSTUNE_SERVER, CROSSTUNE_DB and so on."""

    db: PathLike | None = None
    server: ServerLike = None
    #: Whether CROSSTUNE_SERVER is ignored.
    is_local: bool = False

    def __post_init__(self) -> None:
        if self.db and self.server:
            raise InputError("give db or server, not both")

    @property
    def is_served(self) -> bool:
        by_default = not (self.db or self.is_local) and os.environ.get("CROSSTUNE_SERVER")
        return bool(self.server or by_default)

    def call(self, arguments: Sequence[str], progress: bool = False) -> Outcome:
        if self.server:
            server = Server(self.server) if isinstance(self.server, str) else self.server
            return call([*arguments, f"--server={server.url}"], server.environment, progress)
        database = [f"--db={os.fspath(self.db)}"] if self.db else []
        environment = {"CROSSTUNE_SERVER": ""} if self.is_local else {}
        return call([*arguments, *database], environment, progress)

    def measurements(self, kernel: str, problem: Problem, platforms: Sequence[str]) -> list[Json]:
        """For each platform and settings: the latest, or one that agrees and has more samples."""
        selection = selection_of(kernel, problem, platforms)
        latest: dict[tuple[str, str], Json] = {}
        for row in self.call(["export", *selection, "--format=t4"]).json()["results"]:
            own, status = row["crosstune"], STATUSES[row["invalidity"]]
            key = own["platform"], repr(row["configuration"])
            if status == "ok" and key in latest and latest[key]["status"] == "ok":
                if len(latest[key]["samples_ns"]) > len(own["samples_ns"]):
                    continue
            latest[key] = {
                "platform": own["platform"],
                "settings": row["configuration"],
                "status": status,
                "time_ns": own["time_ns"] if status == "ok" else None,
                "samples_ns": own["samples_ns"],
                "message": own.get("message", ""),
                "measured_at": row.get("timestamp"),
            }
        return list(latest.values())


def selection_of(kernel: PathLike, problem: Problem, platforms: str | Sequence[str]) -> list[str]:
    names = [platforms] if isinstance(platforms, str) else platforms
    sizes = [f"--problem={problem_text(problem)}"] if problem else []
    return [os.fspath(kernel), *sizes, *(f"--platform={name}" for name in names)]


@dataclass(frozen=True)
class Matrix:
    #: As `crosstune matrix --json` prints it.
    report: Json

    @property
    def platforms(self) -> list[str]:
        return list(self.report["platforms"])

    @property
    def score(self) -> float | None:
        score: float | None = self.report["score"]
        return score

    @property
    def efficiency(self) -> NDArray[Any]:
        """A row for each source and a column for each destination. A missing cell is NaN."""
        import numpy

        place = self.platforms.index
        values = numpy.full((len(self.platforms),) * 2, numpy.nan)
        for name in self.report["bests"]:
            values[place(name), place(name)] = 1
        for cell in self.report["cells"]:
            if cell["efficiency"] is not None:
                values[place(cell["source"]), place(cell["destination"])] = cell["efficiency"]
        return values

    def to_pandas(self) -> Any:
        return data_frame(self.efficiency, index=self.platforms, columns=self.platforms)


def data_frame(data: Any, **labels: Any) -> Any:
    from importlib import import_module

    return import_module("pandas").DataFrame(data, **labels)


def flat_measurement(measurement: Json) -> Json:
    columns = {name: measurement[name] for name in ("platform", "status", "time_ns", "message")}
    groups = [(name, measurement.get(name, {})) for name in ("settings", "metrics")]
    return flat_record(columns, *groups)


def best(
    kernel: PathLike,
    problem: Problem = None,
    *,
    platform: str | None = None,
    db: PathLike | None = None,
    server: ServerLike = None,
) -> Json:
    """As `crosstune best --json` prints it. The platform is by default this node's."""
    selection = selection_of(kernel, problem, platform or ())
    return Store(db, server).call(["best", *selection, "--json"]).json()


def matrix(
    kernel: PathLike,
    problem: Problem = None,
    *,
    platforms: str | Sequence[str] = (),
    db: PathLike | None = None,
    server: ServerLike = None,
) -> Matrix:
    """What each platform keeps of its own best when it runs another's settings."""
    selection = selection_of(kernel, problem, platforms)
    return Matrix(Store(db, server).call(["matrix", *selection, "--json"]).json())
