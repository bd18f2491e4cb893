"""A kernel's source files, from text or from paths."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..errors import InputError

ENDINGS = {
    "cpp": (".cpp", ".cc", ".cxx"),
    "c": (".c",),
    "cuda": (".cu",),
    "hip": (".hip",),
    "opencl": (".cl",),
    "fortran": (".F90", ".f90", ".f95", ".f03", ".f08", ".F", ".f"),
    "python": (".py",),
    "portable": (".cpp",),
}
SIGNS = {
    "portable": r"crosstune/portable\.hpp",
    "hip": r"hip/hip_runtime\.h",
    "cuda": r"\b__global__\b",
    "opencl": r"\b__kernel\b|\bkernel\s+void\b",
    "fortran": r"(?im)^\s*end\s*(subroutine|function|module)\b",
    "python": r"(?m)^def \w+\(",
}


def names_file(source: object) -> bool:
    """Code has a bracket, and a path seldom does."""
    return isinstance(source, os.PathLike) or (
        isinstance(source, str) and (os.path.exists(source) or not re.search(r"[\n(]", source))
    )


def read_source(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError as error:
        raise InputError(f"source: cannot read {path}: {error.strerror}") from None


def language_of(text: str, path: Path | None) -> str:
    named = [name for name, endings in ENDINGS.items() if path and path.suffix in endings]
    if named and named[0] not in ("cpp", "c"):
        return named[0]
    shown = [name for name, sign in SIGNS.items() if re.search(sign, text)]
    return [*shown, *named, "cpp"][0]


def with_includes(sources: dict[Path, str]) -> tuple[list[str], dict[str, bytes]]:
    """The sources' names in a kernel's folder, and its files, with the headers beside them."""
    texts = {Path(os.path.abspath(path)): text for path, text in sources.items()}
    paths = list(texts)
    for path in paths:
        for name in re.findall(r'(?m)^[ \t]*(?:#\s*)?include\s*"([^"/][^"]*)"', texts[path]):
            header = Path(os.path.abspath(path.parent / name))
            if header not in texts and header.is_file():
                texts[header] = read_source(header)
                paths.append(header)
    root = os.path.commonpath([path.parent for path in paths])
    files = {
        str(path.relative_to(root)): text.encode(errors="surrogateescape")
        for path, text in texts.items()
    }
    return list(files)[: len(sources)], files
