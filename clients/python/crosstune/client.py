"""Look-ups, made by libcrosstune, so that they are those of C, C++ and Fortran programs."""

from __future__ import annotations

import ctypes
import json
import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Union

from .errors import Error, InputError

Value = Union[bool, int, float, str]


@dataclass(frozen=True)
class Answer:
    """False if there are no settings to give; `note` then says why."""

    kernel: str = ""
    version: str = ""
    platform: str = ""
    #: exact, runner_up, nearest_problem, similar_platform, portable, default, or none.
    match: str = "none"
    settings: dict[str, Value] = field(default_factory=dict)
    #: Where the settings were measured.
    from_platforms: list[str] = field(default_factory=list)
    from_problem: dict[str, int] | None = None
    measured_at: str | None = None
    age_s: float | None = None
    #: Shares of the best's performance; None if no trial could tell.
    expected_loss: float | None = None
    worst_loss: float | None = None
    trials: int = 0
    platform_known: bool = True
    note: str | None = None

    def __bool__(self) -> bool:
        return self.match != "none"


class _Size(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("value", ctypes.c_long)]


class _Answer(ctypes.Structure):
    _fields_ = [
        ("found", ctypes.c_int),
        ("variant", ctypes.c_int),
        ("texts", ctypes.c_char_p * 6),
        ("expected_loss", ctypes.c_double),
        ("note", ctypes.c_char_p),
        ("json", ctypes.c_char_p),
    ]


@cache
def _library() -> ctypes.CDLL:
    beside = Path(__file__).with_name("libcrosstune.so")
    name = os.environ.get("CROSSTUNE_LIBRARY") or (
        beside if beside.exists() else "libcrosstune.so.0.1"
    )
    try:
        library = ctypes.CDLL(str(name))
    except OSError as error:
        raise Error(f"look-ups need libcrosstune; set CROSSTUNE_LIBRARY to it ({error})") from None
    text, answer = ctypes.c_char_p, ctypes.POINTER(_Answer)
    library.crosstune_look_up_on.argtypes = [text, text, ctypes.POINTER(_Size), ctypes.c_int]
    library.crosstune_look_up_on.restype = answer
    library.crosstune_age_s.argtypes = [answer]
    library.crosstune_age_s.restype = ctypes.c_double
    library.crosstune_configure.argtypes = [text, text]
    library.crosstune_configure.restype = text
    library.crosstune_prepare.argtypes = [text]
    library.crosstune_wait.argtypes = [ctypes.c_double]
    return library


def _size(name: str, value: int) -> _Size:
    size = _Size(name.encode(), operator.index(value))
    if size.value != value:
        raise InputError(f"problem: {name}={value} does not fit 64 bits")
    return size


def look_up(
    kernel: str, problem: Mapping[str, int] | None = None, *, platform: str | None = None
) -> Answer:
    """The settings to use, from the cache or a settings file. It never waits for the network.

    `kernel` is NAME, or NAME@HASH for one version. The platform is by default this process's.
    """
    sizes = [_size(name, value) for name, value in (problem or {}).items()]
    found = _library().crosstune_look_up_on(
        (platform or "").encode(), kernel.encode(), (_Size * len(sizes))(*sizes), len(sizes)
    )
    age_s = _library().crosstune_age_s(found)
    stated = json.loads(found.contents.json) | {"age_s": age_s if age_s >= 0 else None}
    names = [one.name for one in fields(Answer)]
    return Answer(**{name: stated[name] for name in names if stated.get(name) is not None})


def configure(**options: str | int | os.PathLike[str]) -> None:
    """Takes the place of environment variables: `server=` of CROSSTUNE_SERVER, and so on."""
    for name, value in options.items():
        text = str(int(value)) if isinstance(value, int) else value
        if message := _library().crosstune_configure(name.encode(), os.fsencode(text)):
            raise InputError(message.decode(errors="replace"))


def prepare(kernel: str) -> None:
    """Starts to refresh a kernel's settings, as its first look-up would."""
    _library().crosstune_prepare(kernel.encode())


def wait(seconds: float) -> bool:
    """Waits at most so long for the refreshes under way, and says whether they have ended."""
    return bool(_library().crosstune_wait(seconds))
