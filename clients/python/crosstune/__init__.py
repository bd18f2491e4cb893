"""Tuning from Python, tuned settings inside applications, and a server's sweeps and results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .client import Answer, configure, look_up, prepare, wait
from .decorator import tuned
from .errors import (
    Conflict,
    Error,
    Forbidden,
    InputError,
    NoDevice,
    NotFound,
    Unauthorized,
    Unavailable,
    Unsupported,
)
from .result import Result
from .server import Server
from .stored import best, matrix

if TYPE_CHECKING:
    from .tuning import run, tune

__all__ = [
    "Answer",
    "Conflict",
    "Error",
    "Forbidden",
    "InputError",
    "NoDevice",
    "NotFound",
    "Result",
    "Server",
    "Unauthorized",
    "Unavailable",
    "Unsupported",
    "best",
    "configure",
    "look_up",
    "matrix",
    "prepare",
    "run",
    "tune",
    "tuned",
    "wait",
]


def __getattr__(name: str) -> Any:
    # These need NumPy, which an application that only looks settings up may lack.
    if name in ("run", "tune"):
        return getattr(import_module(".tuning", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
