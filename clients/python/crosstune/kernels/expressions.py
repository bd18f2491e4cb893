"""A Python function of the settings, as an expression of kernel.json with the same values.

The agents run no Python to build a space. So the function is called here, once for each
combination of the parameters that it reads, and its answers become nested conditions.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy

from ..client import Value
from ..errors import InputError

Parameters = Mapping[str, Sequence[Value]]
MOST_CALLS = 2_000_000


class _Undecided(BaseException):
    """The function read a parameter that has no value yet. No `except Exception` stops this."""


class _PartialSettings(Mapping[str, Value]):
    def __init__(self, parameters: Parameters, decided: Mapping[str, Value]) -> None:
        self._parameters, self._decided = parameters, decided

    def __getitem__(self, name: str) -> Value:
        if name in self._parameters and name not in self._decided:
            raise _Undecided(name)
        return self._decided[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parameters)

    def __len__(self) -> int:
        return len(self._parameters)


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, numpy.generic) else value


def literal(value: Any, place: str) -> str:
    if not isinstance(plain(value), (bool, int, float, str)):
        raise InputError(f"{place}: {value!r} is no number, string or boolean")
    return repr(plain(value))


def taking_mapping(function: Callable[..., Any], names: Sequence[str]) -> Callable[[Any], Any]:
    """A function takes one dictionary, or else its parameters are named after that one's keys."""
    try:
        taken = list(inspect.signature(function).parameters)
    except ValueError:
        return function
    if taken and set(taken) <= set(names):
        return lambda values: function(**{name: values[name] for name in taken})
    return function


def _choice(name: str, branches: list[tuple[str, list[Value]]]) -> str:
    """Split in halves, since an expression may nest only so deep."""
    if len(branches) == 1:
        return branches[0][0]
    first, second = branches[: len(branches) // 2], branches[len(branches) // 2 :]
    values = ",".join(repr(value) for _, group in first for value in group)
    return f"({_choice(name, first)} if {name} in [{values}] else {_choice(name, second)})"


def expression_of(function: Callable[..., Any], parameters: Parameters, place: str) -> str:
    call, calls = taking_mapping(function, list(parameters)), 0

    def under(decided: dict[str, Value]) -> str:
        nonlocal calls
        if (calls := calls + 1) > MOST_CALLS:
            raise InputError(f"{place}: it reads over {MOST_CALLS:,} combinations; give a string")
        try:
            value = call(_PartialSettings(parameters, decided))
        except _Undecided as undecided:
            (name,) = undecided.args
        except Exception as error:
            raise InputError(f"{place}: with {decided} it raised {error!r}") from error
        else:
            return literal(value, place)
        branches: dict[str, list[Value]] = {}
        for value in parameters[name]:
            branches.setdefault(under({**decided, name: value}), []).append(value)
        return _choice(name, list(branches.items()))

    return under({})


def constraint_of(constraint: Any, parameters: Parameters, place: str) -> str:
    if isinstance(constraint, str):
        return constraint
    if not callable(constraint):
        raise InputError(f"{place}: give a string or a function, not a {type(constraint).__name__}")
    call = taking_mapping(constraint, list(parameters))
    return expression_of(lambda _values: bool(call(_values)), parameters, place)
