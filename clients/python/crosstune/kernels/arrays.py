"""Arrays as kernel.json describes them, and as files that are named by their content."""

from __future__ import annotations

import hashlib
import io
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from ..errors import InputError
from ..server import Json

Array = NDArray[Any]

# The default folder of arrays is cut down to this, apart from those in recent use.
KEPT_BYTES = 8 << 30
RECENT_S = 3600
ON_HOST = 1  # DLPack's number for it.

NAMED_TYPES = {
    "bool": "bool",
    "complex64": "complex64",
    "complex128": "complex128",
    "bfloat16": "bf16",
    "float8_e4m3fn": "fp8",
    "float8_e5m2": "fp8_e5m2",
}


def on_host(value: Any, place: str) -> Any:
    """A NumPy array or scalar, or a Python number. What is on a device is copied."""
    if isinstance(value, (numpy.ndarray, numpy.generic, bool, int, float, complex)):
        return value
    if not hasattr(value, "__dlpack__"):
        if hasattr(value, "__array__"):
            return numpy.asarray(value)
        raise InputError(f"{place}: a {type(value).__name__} is no array and no number")
    value = value.detach() if hasattr(value, "detach") else value
    try:
        if value.__dlpack_device__()[0] == ON_HOST:
            return numpy.from_dlpack(value)
        # PyTorch and CuPy, which had these before DLPack could copy between devices.
        for method in ("cpu", "get"):
            if hasattr(value, method):
                return numpy.asarray(getattr(value, method)())
        from_dlpack: Any = numpy.from_dlpack
        return from_dlpack(value, device="cpu")
    except (BufferError, RuntimeError, TypeError) as error:
        if hasattr(value, "__array__"):
            with suppress(TypeError):
                return numpy.asarray(value)
        raise InputError(f"{place}: NumPy cannot take it through DLPack: {error}") from error


def type_keys(dtype: numpy.dtype[Any], place: str) -> Json:
    if dtype.name in NAMED_TYPES:
        return {"type": NAMED_TYPES[dtype.name]}
    if dtype.kind in "fiu" and dtype.itemsize <= 8:
        return {"type": f"{dtype.kind}{8 * dtype.itemsize}"}
    if not dtype.fields:
        raise InputError(f"{place}: a kernel cannot take the dtype {dtype}")
    fields = []
    for name, (member, offset, *_) in dtype.fields.items():
        count = {"count": int(numpy.prod(member.shape))} if member.shape else {}
        keys = type_keys(member.base, f"{place}.{name}")
        fields.append({"name": name, **keys, **count, "offset": offset})
    return {"fields": fields, "bytes": dtype.itemsize}


def scalar_keys(value: Any, place: str) -> Json:
    value = numpy.asarray(value)
    keys = type_keys(value.dtype if value.ndim == 0 else value.dtype.base, place)
    for member in keys.get("fields", ()):
        member.pop("count", None)
        member.update(scalar_keys(value[member["name"]], f"{place}.{member['name']}"))
    if "fields" in keys:
        return keys
    if not numpy.isfinite(value).all():
        raise InputError(f"{place}: a scalar must be finite; pass {value} in an array")
    if value.dtype.kind == "c":
        return {**keys, "value": [float(value.real), float(value.imag)]}
    return {**keys, "value": value.astype(int if value.dtype.kind == "b" else object).tolist()}


class ArrayFile:
    """It refers to the array, and copies it only if that is not contiguous."""

    def __init__(self, array: Array) -> None:
        self._array = numpy.ascontiguousarray(array)
        header = io.BytesIO()
        if not array.dtype.fields:
            # NumPy's format has no name for bfloat16 and its like.
            is_plain = array.dtype.kind in "bfiuc" and array.dtype.isbuiltin != 2
            code = array.dtype.str if is_plain else f"<u{array.dtype.itemsize}"
            facts = {"descr": code, "fortran_order": False, "shape": self._array.shape}
            npy: Any = numpy.lib.format
            npy.write_array_header_1_0(header, facts)
        self._header = header.getvalue()
        self.bytes = len(self._header) + array.nbytes
        self.name = self._present_name()

    def _content(self) -> memoryview:
        return self._array.reshape(-1).view(numpy.uint8).data

    def _present_name(self) -> str:
        digest = hashlib.sha256(self._header)
        digest.update(self._content())
        return f"sha256-{digest.hexdigest()}.{'npy' if self._header else 'bin'}"

    def is_unchanged(self) -> bool:
        return self._present_name() == self.name

    def write_in(self, folder: Path) -> None:
        """Whole or not at all, since its name stands for its content."""
        path = folder / self.name
        if path.exists():
            with suppress(PermissionError):
                path.touch()
            return
        with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
            with open(Path(scratch, self.name), "wb") as file:
                file.write(self._header)
                file.write(self._content())
            os.replace(file.name, path)


def is_zero(array: Array) -> bool:
    content = numpy.ascontiguousarray(array).reshape(-1).view(numpy.uint8)
    return not content[:4096].any() and not content.any()


def node_folder() -> Path:
    """Where a worker looks for an array that did not travel with its kernel."""
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("CROSSTUNE_ARRAYS") or Path(cache, "crosstune/arrays"))


def keep_on_node(files: list[ArrayFile]) -> None:
    folder = node_folder()
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    for file in files:
        file.write_in(folder)
    if os.environ.get("CROSSTUNE_ARRAYS"):
        return
    with suppress(FileNotFoundError):  # Another process is cutting it down.
        found = [(path.stat(), path) for path in folder.glob("sha256-*")]
        total = 0
        for status, path in sorted(found, key=lambda one: -one[0].st_mtime):
            total += status.st_size
            if total > KEPT_BYTES and time.time() - status.st_mtime > RECENT_S:
                path.unlink()
