"""Makes a function to tune of each region between `#pragma tuner start` and `stop`.

A start line has the region's name, and then its data as `NAME(TYPE:SIZE)`. A type with `*` is an
array, whose extents commas separate. For any other type, the size is the value.
"""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional

import numpy

from ...errors import InputError

Data = dict[str, list[str]]
Dimensions = Optional[Mapping[str, int]]

TYPES = {
    "float": ("float32", "real(c_float)"),
    "double": ("float64", "real(c_double)"),
    "int": ("int32", "integer(c_int)"),
}
OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.LShift: operator.lshift,
}


class OpenACC:
    pass


class OpenMP:
    pass


class Cxx:
    marker = r"#\s*pragma\s+tuner"


class Fortran:
    marker = r"!\$tuner"


@dataclass
class Code:
    directive: OpenACC | OpenMP
    language: Cxx | Fortran


def _regions(code: str, langs: Code, start: str) -> Iterator[tuple[str, str]]:
    """What follows each such marker on its line, and the lines up to its `stop`."""
    marker = rf"^[ \t]*{langs.language.marker}\s+"
    for opening in re.finditer(rf"{marker}{start}\b(.*)\n", code, re.MULTILINE):
        closing = re.compile(rf"{marker}(\w+)", re.MULTILINE).search(code, opening.end())
        if not closing or closing[1] != "stop":
            line = code.count("\n", 0, opening.start()) + 1
            raise InputError(f'line {line}: "tuner {start}" has no "tuner stop"')
        yield opening[1].strip(), code[opening.end() : closing.start()].rstrip()


def _named(code: str, langs: Code, kernel_name: str | None) -> Iterator[tuple[str, str, str]]:
    for heading, body in _regions(code, langs, "start"):
        name, _, data = " ".join(heading.split()).partition(" ")
        if kernel_name in (None, name):
            yield name, data, body


def extract_preprocessor(code: str) -> list[str]:
    return re.findall(r"(?m)^[ \t]*#\s*(?:include|define)\b(?:\\\n|.)*", code)


def extract_directive_code(
    code: str, langs: Code, kernel_name: str | None = None
) -> dict[str, str]:
    return {name: body for name, _, body in _named(code, langs, kernel_name)}


def extract_initialization_code(code: str, langs: Code) -> str:
    return "\n".join(body for _, body in _regions(code, langs, "initialize"))


def extract_deinitialization_code(code: str, langs: Code) -> str:
    return "\n".join(body for _, body in _regions(code, langs, "deinitialize"))


def extract_directive_data(
    code: str, langs: Code, kernel_name: str | None = None
) -> dict[str, Data]:
    found: dict[str, Data] = {}
    for region, listed, _ in _named(code, langs, kernel_name):
        found[region] = {}
        for item in re.findall(r"\w+\s*\(.*?\)(?=\s|$)|\S+", listed):
            parts = re.fullmatch(r"(\w+)\((\w+)(\*?):(.+)\)", item.replace(" ", ""))
            if not parts or parts[2] not in TYPES:
                raise InputError(
                    f'tuner start {region}: "{item}" is not NAME(TYPE:SIZE) with a type of '
                    + ", ".join(TYPES)
                )
            found[region][parts[1]] = [parts[2] + parts[3], parts[4]]
    return found


def _signature(name: str, data: Data, langs: Code) -> str:
    if isinstance(langs.language, Cxx):
        return f"void {name}({', '.join(f'{kind} {one}' for one, (kind, _) in data.items())})"
    lines = [f"subroutine {name}({', '.join(data)})", "use iso_c_binding"]
    for one, (kind, size) in data.items():
        array = kind.endswith("*")
        lines.append(f"{TYPES[kind.rstrip('*')][1]}, {f'dimension({size})' if array else 'value'}")
        lines[-1] += f" :: {one}"
    return "\n".join(lines)


def extract_directive_signature(
    code: str, langs: Code, kernel_name: str | None = None
) -> dict[str, str]:
    regions = extract_directive_data(code, langs, kernel_name)
    return {name: _signature(name, data, langs) for name, data in regions.items()}


def generate_directive_function(
    preprocessor: Sequence[str],
    signature: str,
    body: str,
    langs: Code,
    data: Data | None = None,
    initialization: str = "",
    deinitialization: str = "",
    user_dimensions: Dimensions = None,
) -> str:
    """`data` needs no directives, because a worker maps the arrays before it calls the function."""
    lines = [*preprocessor]
    for name, value in (user_dimensions or {}).items():
        lines += [f"#undef {name}", f"#define {name} {value}"]
    inside = [initialization, body, deinitialization]
    if isinstance(langs.language, Cxx):
        lines += [f'extern "C" {signature} {{', *inside, "}"]
    else:
        lines += ["module tuned_region", "contains", signature, *inside]
        lines += ["end subroutine", "end module"]
    return "\n".join(filter(None, lines)) + "\n"


def _number(text: str, macros: Mapping[str, str]) -> Any:
    def value(node: ast.AST) -> Any:
        if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
            return node.value
        if isinstance(node, ast.Name) and node.id in macros:
            return _number(macros[node.id], {k: v for k, v in macros.items() if k != node.id})
        if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
            return OPERATORS[type(node.op)](value(node.left), value(node.right))
        raise SyntaxError

    try:
        return value(ast.parse(text.strip(), mode="eval").body)
    except SyntaxError:
        raise InputError(f'the size "{text}" is no number; give it in user_dimensions') from None


def allocate_signature_memory(
    data: Data, preprocessor: Sequence[str] | None = None, user_dimensions: Dimensions = None
) -> list[Any]:
    """Flat arrays of random numbers, and scalars."""
    macros = dict(re.findall(r"#\s*define\s+(\w+)[ \t]+(.+)", "\n".join(preprocessor or ())))
    macros |= {name: str(value) for name, value in (user_dimensions or {}).items()}
    # The same data in every run keeps the kernel's version, and so its results.
    random = numpy.random.default_rng(0)
    arguments: list[Any] = []
    for kind, size in data.values():
        dtype = numpy.dtype(TYPES[kind.rstrip("*")][0])
        count = math.prod(_number(extent, macros) for extent in size.split(","))
        if not kind.endswith("*"):
            arguments.append(dtype.type(count))
        else:
            arguments.append((random.random(count) * (100 if kind == "int*" else 1)).astype(dtype))
    return arguments


def process_directives(
    langs: Code, source: str, user_dimensions: Dimensions = None
) -> tuple[dict[str, str], dict[str, list[Any]]]:
    """The source and the arguments of each region, by its name."""
    preprocessor, bodies = extract_preprocessor(source), extract_directive_code(source, langs)
    around = extract_initialization_code(source, langs), extract_deinitialization_code(
        source, langs
    )
    sources, arguments = {}, {}
    for name, data in extract_directive_data(source, langs).items():
        signature = _signature(name, data, langs)
        sources[name] = generate_directive_function(
            preprocessor, signature, bodies[name], langs, data, *around, user_dimensions
        )
        arguments[name] = allocate_signature_memory(data, preprocessor, user_dimensions)
    return sources, arguments
