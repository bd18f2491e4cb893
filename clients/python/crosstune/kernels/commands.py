"""Sweeping a kernel folder, and calling one variant of it."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy

from ..errors import Error, InputError, NoDevice
from ..program import Outcome, call
from ..server import Json
from ..stored import Store
from .folder import Kernel

# What a kernel is compiled for on a node that has no device for it.
ARCHITECTURES = {"cuda": "sm_90", "hip": "gfx90a"}
DEVICE_BACKENDS = {"cuda": ("cuda", "hip"), "hip": ("hip", "cuda")}


def _without_folder(outcome: Outcome, folder: Path) -> Outcome:
    """The temporary folder is gone when the message is read."""
    return Outcome(outcome.code, outcome.output, outcome.notes.replace(f"{folder}/", ""))


def node_platforms() -> list[Json]:
    """Those that a local sweep would have."""
    with tempfile.TemporaryDirectory(prefix="crosstune-") as folder:
        return list(call(["platforms", "--json", f"--db={folder}/none.db"]).json()["platforms"])


def require_device(kernel: Kernel, folder: Path) -> None:
    """With no GPU, it compiles a sample of the variants, and raises an error that tells of it."""
    language = kernel.manifest["language"]
    if language not in ARCHITECTURES or any(
        one["backend"] in DEVICE_BACKENDS[language] for one in node_platforms()
    ):
        return
    target = ARCHITECTURES[language]
    outcome = call(["check", str(folder), f"--arch={target}", "--json"])
    (checked,) = _without_folder(outcome, folder).json()["platforms"]
    failed = [one for one in checked["variants"] if one["status"] != "ok"]
    tried, name = len(checked["variants"]), kernel.manifest["name"]
    if len(failed) == tried:
        raise Error(f"{name} does not compile for {target}: {failed[0]['message']}")
    raise NoDevice(
        f"{name}: {tried - len(failed)} of {tried} sampled variants compiled for {target}, and "
        "this node has no GPU to run them on; `crosstune doctor` says what it lacks"
    )


def sweep(store: Store, folder: Path, options: Sequence[str], progress: bool) -> Json:
    outcome = store.call(["sweep", str(folder), "--json", *options], progress)
    is_temporary = folder.name.startswith("crosstune-")
    report = (_without_folder(outcome, folder) if is_temporary else outcome).json()
    for warning in report["warnings"]:
        warnings.warn(warning, stacklevel=4)
    return report


def sweep_kernel(store: Store, kernel: Kernel, options: Sequence[str], progress: bool) -> Json:
    with kernel.temporary_folder(store.is_served) as folder:
        if not store.is_served:
            require_device(kernel, folder)
        return sweep(store, folder, options, progress)


def measurements_of(store: Store, report: Json, parameters: Json | None = None) -> list[Json]:
    """Without those of values that only an earlier sweep listed."""
    ran = [one for one in report["results"] if one["counts"]]
    if not ran:
        return []
    kernel = f"{report['kernel']}@{report['version']}"
    return [
        one
        for one in store.measurements(kernel, ran[0]["problem"], [r["platform"] for r in ran])
        if all(v in (parameters or {}).get(name, [v]) for name, v in one["settings"].items())
    ]


def why_no_best(report: Json) -> Error:
    causes = []
    for result in report["results"]:
        failures = [f"{one['status']}: {one['message']}" for one in result["failures"]]
        cause = result["error"] or next(iter(failures), f"its job is {result['state']}")
        causes.append(f"no best on {result['platform']}: {cause}")
    return Error("\n".join(causes) or f"the sweep is {report['state']}")


def call_once(kernel: Kernel, arguments: Sequence[Any], platform: str | None) -> list[Any]:
    """The arguments after a call of the default variant in a worker. They are all on the host."""
    if not any(one.get("role") in ("out", "inout") for one in kernel.manifest["arguments"]):
        raise InputError("arguments: the kernel writes to none of them")
    kernel.manifest.pop("verify", None)
    with kernel.temporary_folder() as folder:
        require_device(kernel, folder)
        chosen = [f"--platform={platform}"] if platform else []
        outcome = call(["check", str(folder), f"--answer={folder / 'answer'}", *chosen])
        _without_folder(outcome, folder).text()
        after = []
        for stated, given in zip(kernel.manifest["arguments"], arguments):
            if stated.get("role") in ("out", "inout") and given.size:
                # The file is in the node's byte order.
                dtype = given.dtype.newbyteorder("=")
                flat = numpy.fromfile(folder / "answer" / f"{stated['name']}.bin", dtype)
                is_in_memory_order = given.flags.f_contiguous and len(stated["shape"]) == 1
                given = flat.reshape(given.shape, order="F" if is_in_memory_order else "C")
            elif isinstance(given, numpy.ndarray):
                given = given.copy()
            after.append(given)
        return after
