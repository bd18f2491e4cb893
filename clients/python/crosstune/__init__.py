"""Tuned kernel settings inside applications, and a crosstune server's sweeps and results."""

from .client import Answer, configure, look_up, prepare, wait
from .errors import Conflict, Error, Forbidden, InputError, NotFound, Unauthorized, Unavailable
from .server import Server

__all__ = [
    "Answer",
    "Conflict",
    "Error",
    "Forbidden",
    "InputError",
    "NotFound",
    "Server",
    "Unauthorized",
    "Unavailable",
    "configure",
    "look_up",
    "prepare",
    "wait",
]
