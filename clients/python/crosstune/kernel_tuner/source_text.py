"""One source file for all variants, from a string, files or a function that generates code."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy

from ..errors import InputError
from ..kernels.description import listed
from ..kernels.expressions import Parameters, expression_of
from ..kernels.sources import names_file, read_source

#: A parameter of our own, which a constraint ties to the others. It chooses a generated text.
SELECTOR = "generated_text"
FORTRAN_ENTRY = "crosstune_call"
MOST_INLINE_BYTES = 256 << 10


@dataclass
class Source:
    #: Where its headers are looked for. None for the working folder.
    path: Path | None
    #: One for each value of the selector.
    texts: list[str] = field(default_factory=list)
    selection: str = "0"

    def headers(self) -> dict[str, str]:
        """Many texts go in files of their own, so that a compile reads only one."""
        is_large = len(self.texts) > 1 and sum(map(len, self.texts)) > MOST_INLINE_BYTES
        return {f"generated-{i}.h": text for i, text in enumerate(self.texts) if is_large}

    def whole(self) -> str:
        if len(self.texts) == 1:
            return self.texts[0] + "\n"
        texts = [f'#include "{name}"' for name in self.headers()] or self.texts
        return "".join(f"#if {SELECTOR} == {i}\n{text}\n#endif\n" for i, text in enumerate(texts))


def _definitions(defines: Mapping[str, Any], parameters: Parameters, settings: Any) -> str:
    lines = [f"#undef {name}" for name in {**parameters, **defines}]
    for name, value in defines.items():
        value = value(settings) if callable(value) else value
        # A parameter's name stands for its value.
        value = settings[value] if isinstance(value, str) and value in parameters else value
        lines.append(f"#define {name} {int(value) if isinstance(value, bool) else value}")
    return "\n".join(lines) + "\n"


def source_of(
    kernel_source: Any,
    defines: Mapping[str, Any] | None,
    parameters: Parameters,
    is_allowed: Callable[[Any], bool],
) -> Source:
    """Of a list, the first item includes the others."""
    first = next(iter(listed(kernel_source)), None)
    if not callable(first) and not isinstance(first, (str, Path)):
        raise InputError(f"kernel_source: give code, a file or a function, not {first!r}")
    path = Path(first) if not callable(first) and names_file(first) else None
    stated = read_source(path) if path else first
    numbers: dict[str, int] = {}

    def number_of(_settings: Any) -> int:
        if callable(stated) and not is_allowed(_settings):
            return 0
        text = stated(_settings) if callable(stated) else stated
        start = "" if defines is None else _definitions(defines, parameters, _settings)
        return numbers.setdefault(start + str(text), len(numbers))

    selection = expression_of(number_of, parameters, "kernel_source")
    if not numbers:
        raise InputError("restrictions: no settings meet them")
    return Source(path, list(numbers), selection)


def fortran_caller(text: str, name: str, arguments: Sequence[Any]) -> str | None:
    """A subroutine that calls the function `name`. None if that is a subroutine itself."""
    function = re.search(rf"(?im)^[^!\n]*\bfunction\s+{re.escape(name)}\s*\(", text)
    if not function:
        return None
    marks = re.findall(r"(?im)^\s*(end\s*module|module\s+\w+\s*$)", text[: function.start()])
    in_module = marks and marks[-1].lower().startswith("module")
    names = [f"crosstune_{i}" for i in range(len(arguments))]
    lines = [
        f"subroutine {FORTRAN_ENTRY}({', '.join(names)})",
        f"use {marks[-1].split()[1]}, only: {name}" if in_module else f"real, external :: {name}",
        "real, volatile :: crosstune_returned",
    ]
    for dummy, value in zip(names, arguments):
        kind = {"f": "real", "c": "complex", "b": "logical"}.get(value.dtype.kind, "integer")
        size = value.dtype.itemsize // (2 if kind == "complex" else 1)
        extent = f"({value.size}_8)" if isinstance(value, numpy.ndarray) else ""
        lines.append(f"{kind}({size}) :: {dummy}{extent}")
    lines += [f"crosstune_returned = {name}({', '.join(names)})", "end subroutine"]
    return "\n".join(lines) + "\n"
