"""`tune` and `run`. docs/python.md describes their arguments."""

from __future__ import annotations

import os
import shutil
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from .errors import InputError
from .kernels.arrays import on_host
from .kernels.commands import call_once, measurements_of, sweep, sweep_kernel, why_no_best
from .kernels.description import describe, listed, problem_of
from .kernels.expressions import taking_mapping
from .program import is_watched
from .result import Result
from .server import Json, problem_text
from .stored import PathLike, ServerLike, Store

Metrics = Mapping[str, Callable[..., Any]]


def _names_folder(source: Any) -> bool:
    return isinstance(source, (str, os.PathLike)) and (
        os.path.isdir(source) or os.fspath(source).endswith(".json")
    )


def _copy_folder(source: Path, target: Path) -> None:
    shutil.copytree(source if source.is_dir() else source.parent, target)


def _add_metrics(measurement: Json, metrics: Metrics, problem: Json) -> None:
    known = {**problem, **measurement["settings"], "time_ns": measurement["time_ns"]}
    measurement["metrics"] = {}
    for name, function in metrics.items() if measurement["status"] == "ok" else ():
        known[name] = measurement["metrics"][name] = taking_mapping(function, list(known))(known)


def tune(
    source: Any,
    entry: str | None = None,
    size: Any = None,
    arguments: Sequence[Any] = (),
    parameters: Mapping[str, Iterable[Any]] | None = None,
    *,
    metrics: Metrics | None = None,
    platforms: str | Sequence[str] = (),
    budget: int | str | None = None,
    strategy: str | None = None,
    seed: int | None = None,
    retry_failed: bool = False,
    db: PathLike | None = None,
    server: ServerLike = None,
    progress: bool | None = None,
    **description: Any,
) -> Result:
    """Sweeps a kernel, and returns its best settings and all its measurements.

    `source` is code, a file, a list of those, a Python function, or a kernel's folder.
    `description` has `answer`, `check`, `constraints`, `roles`, `rtol`, `atol`, and any other key
    of kernel.json. Raises Error if no platform has a best.
    """
    for name, function in (metrics or {}).items():
        if not callable(function):
            raise InputError(f"metrics: {name}: give a function, not {function!r}")
    store = Store(db, server)
    search = {"budget": budget, "strategy": strategy, "seed": seed}
    options = [f"--{name}={value}" for name, value in search.items() if value is not None]
    options += [f"--platform={name}" for name in listed(platforms)]
    options += ["--retry-failed"] if retry_failed else []
    progress = is_watched() if progress is None else progress

    write: Callable[[Path], None]
    if _names_folder(source):
        if entry or len(arguments) or parameters or description:
            raise InputError(f"{source} describes its kernel itself; only its size can be given")
        options += [f"--problem={problem_text(problem_of(size))}"] if size else []
        report = sweep(store, Path(os.path.abspath(source)), options, progress)
        values, write = None, partial(_copy_folder, Path(os.path.abspath(source)))
    else:
        kernel = describe(source, entry, size, arguments, parameters or {}, **description)
        report = sweep_kernel(store, kernel, options, progress)
        values, write = kernel.manifest["parameters"], kernel.save
        values = None if {"backends"} & set(description) else values

    if all(one["settings"] is None for one in report["results"]):
        raise why_no_best(report)
    for one in report["results"]:
        if one["settings"] is None:
            warnings.warn(str(why_no_best({**report, "results": [one]})), stacklevel=2)
    measurements = measurements_of(store, report, values)
    for measurement in measurements:
        _add_metrics(measurement, metrics or {}, report["results"][0]["problem"])
    return Result(report, measurements, store, write)


def run(
    source: Any,
    entry: str | None = None,
    size: Any = None,
    arguments: Sequence[Any] = (),
    settings: Mapping[str, Any] | None = None,
    *,
    platform: str | None = None,
    **description: Any,
) -> list[Any]:
    """Calls one variant on this node, and returns the arguments as it leaves them.

    The arrays that are passed in stay as they are.
    """
    if wrong := sorted({"answer", "check", "verify"} & set(description)):
        raise InputError(f"{wrong[0]}: run checks nothing; tune does")
    values = [on_host(one, f"arguments[{i}]") for i, one in enumerate(arguments)]
    parameters = {name: [value] for name, value in (settings or {}).items()}
    return call_once(
        describe(source, entry, size, values, parameters, **description), values, platform
    )
