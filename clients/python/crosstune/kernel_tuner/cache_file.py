"""Kernel Tuner's cache file: the variants that need not be measured again."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import InputError
from ..kernels.expressions import Parameters
from ..server import Json
from ..stored import PathLike
from .file_utils import json_path, write_json

FAILURES = {"compile_error": "CompilationFailedConfig", "unsupported": "InvalidConfig"}


class CacheFile:
    def __init__(self, name: PathLike, heading: Json, parameters: Parameters) -> None:
        """`heading` has the device, the kernel and the size, which a file must have too."""
        self._path, self._names = json_path(name), list(parameters)
        self._heading = {**heading, "tune_params_keys": self._names}
        self._parameters = parameters
        self._entries: dict[str, Json] = self._read() if self._path.exists() else {}

    def _read(self) -> dict[str, Json]:
        text = self._path.read_text().rstrip()
        # A run of Kernel Tuner's that was interrupted leaves the brackets open.
        for whole in (text, text.rstrip(",") + "}}"):
            try:
                stored = json.loads(whole)
                entries = dict(stored["cache"])
            except (ValueError, KeyError, TypeError):
                continue
            for key, value in self._heading.items():
                if stored.get(key) != value:
                    raise InputError(
                        f"cache: {self._path} has the {key} {stored.get(key)!r}, not {value!r}"
                    )
            return entries
        raise InputError(f"cache: {self._path} is no cache file")

    def _key(self, settings: Mapping[str, Any]) -> str:
        return ",".join(str(settings[name]) for name in self._names)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, settings: Mapping[str, Any]) -> bool:
        return self._key(settings) in self._entries

    def measurements(self) -> list[Json]:
        """Those whose values are still listed, in the form that a sweep's have."""
        statuses = {word: status for status, word in FAILURES.items()}
        found = []
        for entry in self._entries.values():
            if all(entry[name] in values for name, values in self._parameters.items()):
                failure = entry.get("__error__", entry.get("time"))
                is_valid = not isinstance(failure, str)
                found.append(
                    {
                        "settings": {name: entry[name] for name in self._names},
                        "status": "ok" if is_valid else statuses.get(failure, "crash"),
                        "time_ns": 1e6 * entry["time"] if is_valid else None,
                        "samples_ns": [1e6 * time for time in entry.get("times", ())],
                        "message": "" if is_valid else f"{self._path} has it as {failure}",
                        "measured_at": entry.get("timestamp"),
                    }
                )
        return found

    def add(self, results: Iterable[Json], failed: Iterable[Json]) -> None:
        for result in results:
            self._entries.setdefault(self._key(result), result)
        for one in failed:
            word = FAILURES.get(one["status"], "RuntimeFailedConfig")
            entry = {**{name: one[name] for name in self._names}, "time": word, "__error__": word}
            self._entries.setdefault(self._key(one), entry)
        rest = {"tune_params": self._parameters, "objective": "time", "cache": self._entries}
        write_json(self._path, {**self._heading, **rest})
