"""A kernel in memory, and its folder."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy

from ..errors import InputError
from ..server import Json
from .arrays import Array, ArrayFile, is_zero, keep_on_node, node_folder, scalar_keys, type_keys

# A kernel's files may have 512 MiB in all.
MOST_SENT_BYTES = 500 << 20


def _for_json(value: Any) -> Any:
    if isinstance(value, (numpy.generic, numpy.ndarray)):
        return value.tolist()
    if isinstance(value, (range, os.PathLike)):
        return list(value) if isinstance(value, range) else os.fspath(value)
    raise InputError(f"kernel.json cannot hold {value!r}")


@dataclass
class Kernel:
    manifest: Json
    files: dict[str, bytes] = field(default_factory=dict)
    arrays: dict[str, ArrayFile] = field(default_factory=dict)

    def file_of(self, array: Array) -> str:
        file = ArrayFile(array)
        self.arrays[file.name] = file
        return file.name

    def add_argument(self, name: str, value: Any, role: str, **keys: Any) -> None:
        """`role` is ignored for a scalar."""
        arguments = self.manifest.setdefault("arguments", [])
        place = f"arguments[{len(arguments)}]"
        if not isinstance(value, numpy.ndarray):
            arguments.append({"name": name, **scalar_keys(value, place)})
            return
        if value.size == 0:
            raise InputError(f"{place}: the array is empty")
        keys |= {**type_keys(value.dtype, place), "shape": list(value.shape) or [1], "role": role}
        if role in ("in", "inout"):
            keys["fill"] = "zero" if is_zero(value) else self.file_of(value)
        arguments.append({"name": name, **keys})

    def add_files(self, files: dict[str, bytes], main: str) -> None:
        """`main` is named in the manifest by the caller."""
        self.files |= files
        others = {*self.manifest.get("files", ()), *files} - {main}
        if others:
            self.manifest["files"] = sorted(others)

    def _write(self, folder: Path, sends_arrays: bool) -> None:
        text = json.dumps(self.manifest, indent=2, default=_for_json, ensure_ascii=False) + "\n"
        for name, content in {**self.files, "kernel.json": text.encode()}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        for array in self.arrays.values() if sends_arrays else ():
            array.write_in(folder)

    def _arrays_fit(self) -> bool:
        return sum(array.bytes for array in self.arrays.values()) <= MOST_SENT_BYTES

    @contextmanager
    def temporary_folder(self, is_served: bool = False) -> Iterator[Path]:
        """Arrays are sent only to a server whose agents share no folder of them with us."""
        sends = is_served and not os.environ.get("CROSSTUNE_ARRAYS")
        if sends and not self._arrays_fit():
            raise InputError(
                f"the arrays pass the {MOST_SENT_BYTES >> 20} MiB that can be sent to a server; "
                "set CROSSTUNE_ARRAYS, here and for the agents, to a folder that all can read"
            )
        if not sends:
            keep_on_node(list(self.arrays.values()))
        with tempfile.TemporaryDirectory(prefix="crosstune-") as folder:
            self._write(Path(folder), sends)
            yield Path(folder)

    def save(self, folder: Path) -> None:
        """Arrays that are too large to be sent go to a folder `arrays`, for CROSSTUNE_ARRAYS."""
        for name in ["kernel.json", *self.files]:
            if (folder / name).exists():
                raise InputError(f"{folder / name} exists already, and save overwrites nothing")
        changed = [one for one in self.arrays.values() if not one.is_unchanged()]
        if any(not (node_folder() / one.name).exists() for one in changed):
            raise InputError("an array has been changed since it was tuned with; save before that")
        self._write(folder, False)
        target = folder if self._arrays_fit() else folder / "arrays"
        target.mkdir(exist_ok=True)
        for array in self.arrays.values():
            if array in changed:
                shutil.copyfile(node_folder() / array.name, target / array.name)
            else:
                array.write_in(target)
