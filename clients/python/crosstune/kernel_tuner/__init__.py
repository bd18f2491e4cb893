"""Kernel Tuner's interface, so that a script written for it runs once its import is changed.

docs/python.md lists what differs.
"""

from typing import Any

from ..errors import Unsupported
from .interface import run_kernel, tune_kernel

__all__ = ["run_kernel", "tune_kernel"]


def __getattr__(name: str) -> Any:
    if name == "strategies":
        raise Unsupported("strategies: a strategy cannot be a Python module; give its name")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
