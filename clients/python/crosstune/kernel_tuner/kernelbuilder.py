"""A kernel with fixed settings, as a Python function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy

from ..errors import Unsupported
from .interface import run_kernel


class PythonKernel:
    """Each call starts a worker, so this suits tests and not inner loops."""

    def __init__(
        self,
        kernel_name: str,
        kernel_string: Any,
        problem_size: Any,
        arguments: Sequence[Any],
        params: Mapping[str, Any] | None = None,
        inputs: Sequence[bool] | None = None,
        outputs: Sequence[bool] | None = None,
        *,
        verbose: bool = True,
        results_file: str | None = None,
        **options: Any,
    ) -> None:
        if results_file is not None:
            raise Unsupported("results_file: take the settings from crosstune.look_up instead")
        self._kernel = (kernel_name, kernel_string, problem_size)
        self._held = list(arguments)
        self._inputs = inputs or [True] * len(arguments)
        self._outputs = outputs or [True] * len(arguments)
        self._options: dict[str, Any] = {"quiet": not verbose, **options}
        self.params = dict(params or {})

    def run_kernel(self, args: Sequence[Any]) -> list[Any]:
        """An argument that is no input is as the last call left it."""
        given = [new if sent else old for new, old, sent in zip(args, self._held, self._inputs)]
        self._held = run_kernel(*self._kernel, given, self.params, **self._options)
        for argument, after in zip(args, self._held):
            if hasattr(argument, "__cuda_array_interface__"):
                argument.set(after)
        wanted = zip(self._held, self._outputs)
        return [after for after, kept in wanted if kept and isinstance(after, numpy.ndarray)]

    def __call__(self, *args: Any) -> list[Any]:
        return self.run_kernel(args)
