"""The kernel that the arguments of `tune_kernel` describe."""

from __future__ import annotations

import hashlib
import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy

from ..errors import InputError, Unsupported
from ..kernels.arrays import on_host
from ..kernels.description import (
    CHECK_FILE,
    DEVICE_LANGUAGES,
    expected_like,
    listed,
    names_for,
    typed,
)
from ..kernels.expressions import Parameters, constraint_of, expression_of, plain
from ..kernels.folder import Kernel
from ..kernels.function_source import ModuleWriter
from ..kernels.signature import declared_parameters
from ..kernels.sources import ENDINGS, language_of, with_includes
from ..server import Json
from .compilers import flags_for, is_fortran_compiler
from .source_text import FORTRAN_ENTRY, SELECTOR, Source, fortran_caller, source_of

LANGUAGES = {
    "cuda": "cuda",
    "cupy": "cuda",
    "nvcuda": "cuda",
    "hip": "hip",
    "opencl": "opencl",
    "c": "cpp",
    "fortran": "fortran",
}
BLOCK_NAMES = ["block_size_x", "block_size_y", "block_size_z"]
# Kernel Tuner has no limit, and its examples have calls of many minutes on a processor.
TIMEOUT_S = 3600
ALLCLOSE_RTOL = 1e-5

CHECK = """def crosstune_check(argument, got, expected):
    outputs = list(crosstune_answer)
    position, shape = crosstune_places[argument]
    outputs[position] = got.reshape(shape)
    return crosstune_given(crosstune_answer, outputs, **crosstune_keywords)"""


@dataclass(frozen=True)
class Call:
    """Its members are the arguments of the same names."""

    kernel_name: str
    kernel_source: Any
    problem_size: Any
    arguments: Sequence[Any]
    tune_params: Parameters
    grid_div: Sequence[Any]
    lang: str | None
    smem_args: Mapping[str, Any] | None
    cmem_args: Mapping[str, Any] | None
    compiler: str | None
    compiler_options: Sequence[str] | None
    defines: Mapping[str, Any] | None
    block_size_names: Sequence[str] | None
    restrictions: Any = None
    answer: Sequence[Any] | None = None
    atol: float = 0
    verify: Any = None
    iterations: int | None = None


def evaluate(text: str, values: Mapping[str, Any]) -> Any:
    """A string of the calling script's own, which is Python."""
    return eval(text, {}, values)


def _language(call: Call, source: Source) -> str:
    if call.lang is not None and call.lang.lower() not in LANGUAGES:
        raise Unsupported(f'lang: "{call.lang}" is none of CUDA, CuPy, nvcuda, HIP, OpenCL and C')
    shown = language_of(source.texts[0], source.path)
    language = LANGUAGES[call.lang.lower()] if call.lang else shown
    if language in DEVICE_LANGUAGES:
        return language
    if shown in ("cuda", "hip") or call.compiler in ("nvcc", "hipcc"):
        raise Unsupported(
            'lang="C": host code that launches kernels would get device pointers here, and not '
            "the host's arrays; tune it with crosstune.tune, as a host entry"
        )
    if re.search(r"\bgrid_size_[xyz]\b", source.texts[0]):
        raise Unsupported("grid_size_x, _y and _z are defined only for device kernels")
    return "fortran" if shown == "fortran" or is_fortran_compiler(call.compiler) else "cpp"


def _launch_keys(call: Call) -> Json:
    def term(value: Any, place: str) -> Any:
        return expression_of(value, call.tune_params, place) if callable(value) else plain(value)

    sizes = listed(call.problem_size)
    if callable(call.problem_size):
        sizes = [lambda _p, i=i: [*listed(call.problem_size(_p)), 1, 1][i] for i in range(3)]
    keys: Json = {"problem_size": [term(size, "problem_size") for size in sizes]}
    names = [*(call.block_size_names or ()), *BLOCK_NAMES[len(call.block_size_names or ()) :]]
    keys["block"] = [n if n in call.tune_params else size for n, size in zip(names, (256, 1, 1))]
    for axis, divisors in zip("xyz", call.grid_div):
        if divisors is not None:
            keys[f"grid_div_{axis}"] = [term(one, f"grid_div_{axis}") for one in listed(divisors)]
    for key, value in (call.smem_args or {}).items():
        if key != "size":
            raise Unsupported(f'smem_args: "{key}" is not known; give "size"')
        keys["shared_bytes"] = term(value, "smem_args")
    return keys


def _in_memory_order(value: Any) -> Any:
    """A kernel gets the array's memory, whatever its indices. An empty one gets an element."""
    if not isinstance(value, numpy.ndarray):
        return value
    return value.ravel("A") if value.size else numpy.zeros(1, value.dtype)


def _add_verify(kernel: Kernel, call: Call, names: list[str], answers: list[Any]) -> None:
    outputs = [i for i, one in enumerate(answers) if one is not None]
    places = {names[i]: (i, numpy.shape(call.arguments[i])) for i in outputs}
    if len(outputs) > 1 and any(numpy.shape(answers[i]) != shape for i, shape in places.values()):
        raise Unsupported(
            "verify: it is called for one output at a time, with the answers for the others, so "
            "each of several answers needs its argument's shape"
        )
    taken = inspect.signature(call.verify).parameters
    takes_atol = "atol" in taken or any(one.kind == one.VAR_KEYWORD for one in taken.values())
    writer = ModuleWriter(CHECK_FILE)
    writer.add("crosstune_given", call.verify, "verify")
    writer.add("crosstune_answer", answers, "answer")
    writer.add("crosstune_places", places, "answer")
    writer.add("crosstune_keywords", {"atol": plain(call.atol)} if takes_atol else {}, "atol")
    writer.add_lines(CHECK)
    kernel.add_files(writer.files(), CHECK_FILE)
    kernel.manifest["verify"]["check"] = {"function": "crosstune_check", "source": CHECK_FILE}


def _add_arguments(kernel: Kernel, call: Call, text: str, all_written: bool) -> list[Any]:
    count = len(call.arguments)
    if call.answer is not None and len(call.answer) != count:
        raise InputError(f"answer: it has {len(call.answer)} items, for {count} arguments")
    if call.verify is not None and call.answer is None:
        raise Unsupported("verify: it needs an answer that is not None for each output")
    answers = [
        None if one is None else on_host(one, f"answer[{i}]")
        for i, one in enumerate(call.answer or [None] * count)
    ]
    declared = declared_parameters(text, call.kernel_name, count)
    names = [f"{n}_given" if n in (call.cmem_args or ()) else n for n in names_for(declared)]
    all_written = all_written or (
        call.answer is None
        and all(one.only_read for one, given in zip(declared, call.arguments) if numpy.ndim(given))
    )
    expected: Json = {}
    values = []
    for i, (name, answer) in enumerate(zip(names, answers)):
        place = f"arguments[{i}]"
        value = _in_memory_order(typed(on_host(call.arguments[i], place), declared[i], place))
        values.append(value)
        is_read = declared[i].only_read or call.answer is not None
        role = "in" if answer is None and is_read and not all_written else "inout"
        kernel.add_argument(name, value, role)
        if answer is not None:
            # A function that verifies has the answers itself, whatever their shapes.
            like = value if call.verify else _in_memory_order(answer)
            expected[name] = kernel.file_of(expected_like(value, like, f"answer[{i}]"))
        elif role == "inout" and isinstance(value, numpy.ndarray):
            expected[name] = None
    for name, value in (call.cmem_args or {}).items():
        array = numpy.asarray(on_host(value, f"cmem_args: {name}")).ravel("A")
        kernel.add_argument(name, array, "in", memory="constant")
    kernel.manifest["verify"] = {"expected": expected, "rtol": ALLCLOSE_RTOL, "atol": call.atol}
    if call.verify is not None:
        _add_verify(kernel, call, names, answers)
    return values


def kernel_of(call: Call, all_written: bool = False) -> Kernel:
    """With `all_written`, no array is taken to be only an input."""
    parameters = dict(call.tune_params)
    constraints = [
        constraint_of(one, parameters, f"restrictions[{i}]")
        for i, one in enumerate(listed(call.restrictions))
    ]
    source = source_of(
        call.kernel_source,
        call.defines,
        parameters,
        lambda settings: all(evaluate(one, settings) for one in constraints),
    )
    language = _language(call, source)
    if language not in ("cuda", "hip"):
        for option in ("cmem_args", "smem_args"):
            if getattr(call, option):
                raise Unsupported(f"{option}: only CUDA and HIP kernels have this")
    kernel = Kernel({"name": call.kernel_name.split("<")[0], "language": language})
    values = _add_arguments(kernel, call, source.texts[0], all_written)

    text, entry = source.whole(), call.kernel_name
    flags = flags_for(call.compiler, call.compiler_options or ())
    launch = _launch_keys(call) if language in DEVICE_LANGUAGES else {}
    if language == "fortran" and (caller := fortran_caller(source.texts[0], entry, values)):
        text, entry = text + caller, FORTRAN_ENTRY
    # Every parameter is tuned, whether or not the code uses it.
    text += "".join(
        f"#ifdef {name}\n#endif\n" for name in parameters if name not in launch.get("block", ())
    )
    # With other restrictions it is another version, whose results are all in this space.
    text += f"#if 0\n{hashlib.sha256(repr(constraints).encode()).hexdigest()}\n#endif\n"
    if len(source.texts) > 1:
        parameters[SELECTOR] = list(range(len(source.texts)))
        constraints.append(f"{SELECTOR} == {source.selection}")
    path = source.path or Path("kernel")
    if path.suffix not in ENDINGS[language]:
        path = path.with_name(path.name + ENDINGS[language][0])
    headers = {path.with_name(name): text for name, text in source.headers().items()}
    sources, files = with_includes({path: text, **headers})
    kernel.files |= files
    kernel.manifest |= {
        "source": sources[0],
        "entry": entry,
        "parameters": parameters,
        "constraints": constraints,
        "flags": [one for one in flags if not one.startswith("-l") or launch]
        + ([] if launch else ["-Dkernel_tuner=1"]),
        "libraries": [one[2:] for one in flags if one.startswith("-l") and not launch],
        "timeout_s": TIMEOUT_S,
        "least_samples": call.iterations or 1,
        **launch,
    }
    return kernel
