"""What `tune` returns."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .client import Value
from .server import Json
from .stored import Matrix, PathLike, Store, data_frame, flat_measurement, matrix


@dataclass(frozen=True, repr=False)
class Result:
    """`best`, `time_ns` and `gain` are those of `platform`, whose best is the fastest."""

    #: As `crosstune sweep --json` prints it.
    report: Json
    #: Each has `platform`, `settings`, `status`, `time_ns`, `samples_ns`, `message` and `metrics`.
    measurements: list[Json]
    _store: Store = field(compare=False)
    _write: Callable[[Path], None] = field(compare=False)

    @property
    def _tuned(self) -> list[Json]:
        return [one for one in self.report["results"] if one["settings"] is not None]

    @property
    def _fastest(self) -> Json:
        return min(self._tuned, key=lambda one: float(one["time_ns"]))

    @property
    def kernel(self) -> str:
        """NAME@HASH, as commands and look-ups take it."""
        return f"{self.report['kernel']}@{self.report['version']}"

    @property
    def platform(self) -> str:
        return str(self._fastest["platform"])

    @property
    def best(self) -> dict[str, Value]:
        return dict(self._fastest["settings"])

    @property
    def bests(self) -> dict[str, dict[str, Value]]:
        """By platform."""
        return {one["platform"]: one["settings"] for one in self._tuned}

    @property
    def time_ns(self) -> float:
        return float(self._fastest["time_ns"])

    @property
    def gain(self) -> float | None:
        """How many times better than the default the best is. None if the default failed."""
        gain: float | None = self._fastest["gain"]
        return gain

    def to_pandas(self) -> Any:
        """A row for each platform and variant, with a column for each setting and metric."""
        return data_frame([flat_measurement(one) for one in self.measurements])

    def matrix(self) -> Matrix:
        store = self._store
        return matrix(self.kernel, self._fastest["problem"], db=store.db, server=store.server)

    def save(self, folder: PathLike) -> Path:
        """Writes the kernel folder, whose version is the one that was tuned."""
        self._write(Path(folder))
        return Path(folder)

    def export_settings(self, file: PathLike) -> None:
        """Writes the file that CROSSTUNE_SETTINGS names for an application."""
        command = ["export", self.kernel, "--format=settings", f"--output={os.fspath(file)}"]
        self._store.call(command).text()

    def __repr__(self) -> str:
        settings = " ".join(f"{name}={value}" for name, value in self.best.items())
        gain = f", {self.gain:.2f} times the default's speed" if self.gain else ""
        time = f"{self.time_ns / 1e6:.4g} ms"
        return f"<{self.report['kernel']} on {self.platform}: {settings}, {time}{gain}>"
