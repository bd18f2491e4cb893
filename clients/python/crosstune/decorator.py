"""Gives a kernel its stored best at run time."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from typing import Any, Union

from .client import Value, look_up

Sizes = Union[Mapping[str, int], Callable[..., Mapping[str, int]], None]


class Tuned:
    """Calls the kernel with its settings as keywords. Those that the caller gives are kept."""

    def __init__(
        self, name: str, problem: Sizes, default: Mapping[str, Value], kernel: Callable[..., Any]
    ) -> None:
        update_wrapper(self, kernel, updated=())
        self.kernel = kernel
        self._name, self._problem, self._default = name, problem, dict(default)

    def settings(self, *arguments: Any, **keywords: Any) -> dict[str, Any]:
        """The keywords that a call with these arguments passes on."""
        sizes = self._problem(*arguments) if callable(self._problem) else self._problem
        return {**self._default, **look_up(self._name, sizes).settings, **keywords}

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.kernel(*arguments, **self.settings(*arguments, **keywords))

    def __getitem__(self, grid: Any) -> Callable[..., Any]:
        """For Triton's `kernel[grid](...)`."""
        kernel: Any = self.kernel
        return lambda *given, **named: kernel[grid](*given, **self.settings(*given, **named))


def tuned(
    name: str, problem: Sizes = None, default: Mapping[str, Value] | None = None
) -> Callable[[Callable[..., Any]], Tuned]:
    """A decorator that looks the settings up at each call, and never tunes or waits.

    `problem` has the sizes, or gives them from the call's positional arguments. `default` is for
    when nothing is known of the kernel.
    """
    return partial(Tuned, name, problem, default or {})
