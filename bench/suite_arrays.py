"""A kernel's arguments in memory, as its kernel.json describes them."""

import ctypes
import itertools
import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TYPES: dict[str, Any] = {
    "f32": ctypes.c_float,
    "f64": ctypes.c_double,
    "i32": ctypes.c_int,
    "i64": ctypes.c_long,
}
# Equal indices of different arrays fall into different cache sets, as in the agent's worker.
OFFSETS = itertools.cycle(range(0, 4096, 320))


class Handle(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("extent", ctypes.c_long * 4),
        ("stride", ctypes.c_long * 4),
    ]


def evaluate(expression: Any, names: dict[str, Any]) -> Any:
    """For the project's own manifests only."""
    return eval(str(expression), {}, dict(names))


@dataclass
class Tools:
    """suite/arrays.cpp, loaded."""

    library: ctypes.CDLL

    @staticmethod
    def load(file: Path) -> "Tools":
        library = ctypes.CDLL(str(file))
        pointer, text, whole, real = (
            ctypes.c_void_p,
            ctypes.c_char_p,
            ctypes.c_long,
            ctypes.c_double,
        )
        library.place.argtypes = [pointer, ctypes.c_int, text, whole]
        library.fill.argtypes = [pointer, text, whole, real, real, whole]
        library.copy.argtypes = [pointer, pointer, ctypes.c_int, text]
        library.count_wrong.argtypes = [pointer, pointer, text, whole, real, real]
        library.place.restype = library.count_wrong.restype = whole
        return Tools(library)

    def place(self, kind: str, shape: list[int], layout: str) -> tuple[Handle, int]:
        """A handle with no data, and the number of elements, padding included."""
        handle, size = Handle(None, tuple(shape)), ctypes.sizeof(TYPES[kind])
        return handle, self.library.place(ctypes.byref(handle), len(shape), layout.encode(), size)


class Array:
    """On small pages, and filled with zeros by the threads that will use them."""

    def __init__(self, tools: Tools, kind: str, shape: list[int], layout: str = "row") -> None:
        self.tools, self.kind, self.shape = tools, kind, shape
        self.handle, self.count = tools.place(kind, shape, layout)
        size = ctypes.sizeof(TYPES[kind])
        self.pages = mmap.mmap(-1, self.count * size + 4096, flags=mmap.MAP_PRIVATE)
        self.pages.madvise(mmap.MADV_NOHUGEPAGE)
        self.elements = (TYPES[kind] * self.count).from_buffer(self.pages, next(OFFSETS))
        self.handle.data = ctypes.addressof(self.elements)
        self.fill(0, 0)

    @property
    def reference(self) -> Any:
        return ctypes.byref(self.handle)

    def fill(self, low: float, high: float, seed: int = 0) -> None:
        self.tools.library.fill(self.elements, self.kind.encode(), self.count, low, high, seed)

    def fill_as(self, fill: Any, problem: dict[str, int], seed: int) -> None:
        if isinstance(fill, dict) and "formula" in fill:
            formula = fill["formula"]
            self.elements[:] = [evaluate(formula, problem | {"i": i}) for i in range(self.count)]
        elif fill != "zero":
            low, high = [0, 1] if fill == "random" else fill["random"]
            self.fill(low, high, seed)

    def assign(self, other: "Array") -> None:
        self.tools.library.copy(
            self.reference, other.reference, len(self.shape), self.kind.encode()
        )

    def copy(self, layout: str = "row") -> "Array":
        made = Array(self.tools, self.kind, self.shape, layout)
        made.assign(self)
        return made

    def count_wrong(self, expected: "Array", rtol: float, atol: float) -> int:
        """Both are row-major."""
        arguments = [self.elements, expected.elements, self.kind.encode(), self.count, rtol, atol]
        return int(self.tools.library.count_wrong(*arguments))
