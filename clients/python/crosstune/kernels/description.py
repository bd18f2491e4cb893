"""The kernel that the arguments of `tune` and `run` describe."""

from __future__ import annotations

import inspect
import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy

from ..client import Value
from ..errors import InputError
from ..server import Json
from .arrays import Array, on_host
from .expressions import constraint_of, plain
from .folder import Kernel
from .function_source import ModuleWriter, plain_function
from .signature import Declared, declared_parameters
from .sources import ENDINGS, language_of, names_file, read_source, with_includes

DEVICE_LANGUAGES = ("cuda", "hip", "opencl")
CHECK_FILE = "crosstune_check.py"


def listed(value: Any) -> list[Any]:
    """One item stands for a list of it."""
    if value is None:
        return []
    return list(value) if isinstance(value, (list, tuple)) else [value]


def parameters_of(given: Mapping[str, Iterable[Any]]) -> dict[str, list[Value]]:
    for name, values in given.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"parameters: {name}: give a list of values, not {values!r}")
    return {name: [plain(value) for value in values] for name, values in given.items()}


def problem_of(size: Any) -> dict[str, int]:
    try:
        if isinstance(size, Mapping):
            return {name: operator.index(value) for name, value in size.items()}
        if len(sizes := listed(size)) <= 3:
            return {f"size_{axis}": operator.index(value) for axis, value in zip("xyz", sizes)}
    except TypeError:
        pass
    raise InputError(f"size: give one to three integers, or a dictionary of them, not {size!r}")


def names_for(declared: Sequence[Declared]) -> list[str]:
    names = [one.name for one in declared]
    is_usable = all(names) and len(set(names)) == len(names)
    return names if is_usable else [f"argument_{i}" for i in range(len(names))]


def typed(value: Any, declared: Declared, place: str) -> Any:
    """A Python number takes its parameter's type, or else that of a literal in C."""
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        return value
    dtype: Any = declared.dtype
    if dtype is None:
        dtype = numpy.dtype("int32" if type(value) is int and abs(value) < 2**31 else type(value))
    if dtype.kind in "iu":
        limits = numpy.iinfo(dtype)
        if not isinstance(value, int) or not limits.min <= value <= limits.max:
            raise InputError(f"{place}: {value!r} does not fit the type {dtype}")
    return dtype.type(value)


def expected_like(argument: Any, answer: Any, place: str) -> Array:
    expected = numpy.asarray(on_host(answer, place))
    if not isinstance(argument, numpy.ndarray):
        raise InputError(f"{place}: its argument is a scalar, which is no output; give None")
    if expected.size != argument.size or (
        expected.shape != argument.shape and min(expected.ndim, argument.ndim) > 1
    ):
        raise InputError(f"{place}: it has the shape {expected.shape}, not {argument.shape}")
    return expected.astype(argument.dtype, copy=False).reshape(argument.shape)


def _computed_answer(function: Callable[..., Any], arguments: list[Any]) -> list[Any]:
    """The function returns the list, or the first array's answer, or writes to its arguments."""
    is_array = [isinstance(one, numpy.ndarray) for one in arguments]
    copies = [one.copy() if array else one for one, array in zip(arguments, is_array)]
    returned = function(*copies)
    if isinstance(returned, (list, tuple)):
        return list(returned)
    if returned is not None:
        return [returned if i == is_array.index(True) else None for i in range(len(copies))]
    return [
        after if array and after.tobytes() != before.tobytes() else None
        for before, after, array in zip(arguments, copies, is_array)
    ]


def _answers(answer: Any, arguments: list[Any]) -> list[Array | None]:
    if answer is None:
        return [None] * len(arguments)
    given = _computed_answer(answer, arguments) if callable(answer) else listed(answer)
    if len(given) != len(arguments) or all(one is None for one in given):
        raise InputError(
            f"answer: give an item for each of the {len(arguments)} arguments, with an array for "
            "each output and None for the others"
        )
    return [
        None if one is None else expected_like(argument, one, f"answer[{i}]")
        for i, (argument, one) in enumerate(zip(arguments, given))
    ]


def _role(argument: Any, declared: Declared, expected: Array | None, has_answer: bool) -> str:
    if expected is None:
        return "in" if has_answer or declared.only_read else "inout"
    # An output that is never read, and that changes everywhere, needs no restoring between calls.
    return "out" if declared.only_assigned and not (expected == argument).any() else "inout"


def _function_kernel(function: Any, count: int) -> tuple[Kernel, list[Declared]]:
    inner = plain_function(function)
    if inner is None:
        raise InputError(f"source: give text, a path or a function, not {function!r}")
    entry = inner.__name__ if inner.__name__.isidentifier() else "kernel"
    writer = ModuleWriter("crosstune_kernel.py")
    writer.add(entry, function, "source")
    kernel = Kernel({"language": "python", "source": "crosstune_kernel.py", "entry": entry})
    kernel.add_files(writer.files(), "crosstune_kernel.py")
    names = [*inspect.signature(inner).parameters, *[""] * count]
    return kernel, [Declared(name) for name in names[:count]]


def _text_kernel(
    source: Any, entry: str | None, language: str | None, count: int
) -> tuple[Kernel, list[Declared]]:
    if not entry:
        raise InputError("entry: name the function to tune")
    if language is not None and language not in ENDINGS:
        raise InputError(f'language: "{language}" is none of {", ".join(ENDINGS)}')
    texts = {}
    for i, one in enumerate(listed(source)):
        if not isinstance(one, (str, os.PathLike)):
            raise InputError(f"source: give text, a path or a function, not {one!r}")
        path = Path(one) if names_file(one) else None
        text = read_source(path) if path else str(one)
        language = language or language_of(text, path)
        texts[path or Path(f"kernel{i or ''}{ENDINGS[language][0]}")] = text
    names, files = with_includes(texts)
    kernel = Kernel({"language": language, "source": names, "entry": entry}, files)
    if language == "python":
        return kernel, [Declared()] * count
    return kernel, declared_parameters("\n".join(texts.values()), entry, count)


def _add_check(kernel: Kernel, check: Any) -> None:
    writer = ModuleWriter(CHECK_FILE)
    writer.add("crosstune_given", check, "check")
    writer.add_lines(
        "def crosstune_check(argument, got, expected):\n    return crosstune_given(got, expected)"
    )
    kernel.add_files(writer.files(), CHECK_FILE)
    kernel.manifest["verify"]["check"] = {"function": "crosstune_check", "source": CHECK_FILE}


def describe(
    source: Any,
    entry: str | None,
    size: Any,
    arguments: Sequence[Any],
    parameters: Mapping[str, Iterable[Any]],
    *,
    answer: Any = None,
    check: Any = None,
    constraints: Any = None,
    roles: Sequence[str | None] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    language: str | None = None,
    **keys: Any,
) -> Kernel:
    """`keys` go to kernel.json as they are."""
    if callable(source):
        kernel, declared = _function_kernel(source, len(arguments))
    else:
        kernel, declared = _text_kernel(source, entry, language, len(arguments))
    manifest: Json = {"name": kernel.manifest["entry"].split("<")[0], **kernel.manifest}
    kernel.manifest = manifest
    manifest["problem"] = problem_of(size)
    if manifest["language"] in DEVICE_LANGUAGES and manifest["problem"]:
        if not {"grid", "launches"} & set(keys):
            manifest["problem_size"] = list(manifest["problem"])
    manifest["parameters"] = parameters_of(parameters)
    manifest["constraints"] = [
        constraint_of(one, manifest["parameters"], f"constraints[{i}]")
        for i, one in enumerate(listed(constraints))
    ]

    places = [f"arguments[{i}]" for i in range(len(arguments))]
    values = [typed(on_host(one, at), how, at) for one, how, at in zip(arguments, declared, places)]
    answers = _answers(answer, values)
    if roles is not None and len(roles) != len(values):
        raise InputError(f"roles: give one, or None, for each of the {len(values)} arguments")
    stated = {"rtol": rtol, "atol": atol}
    verify = manifest["verify"] = {key: one for key, one in stated.items() if one is not None}
    for i, name in enumerate(names_for(declared)):
        expected = answers[i]
        role = (roles[i] if roles else None) or _role(
            values[i], declared[i], expected, answer is not None
        )
        kernel.add_argument(name, values[i], role)
        if answer is not None and role in ("out", "inout") and isinstance(values[i], numpy.ndarray):
            file = None if expected is None else kernel.file_of(expected)
            verify.setdefault("expected", {})[name] = file
        elif expected is not None:
            raise InputError(f'answer[{i}]: its argument has the role "{role}", so give None')
    if check is not None:
        _add_check(kernel, check)

    for key in ("include_paths", "library_paths"):
        if key in keys:
            keys[key] = [os.path.abspath(folder) for folder in listed(keys[key])]
    for path in map(Path, listed(keys.pop("files", None))):
        kernel.add_files({path.name: path.read_bytes()}, "")
    verify.update(keys.pop("verify", {}))
    manifest.update(keys)
    return kernel
