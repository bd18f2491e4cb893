"""What the text of a function in C, its relatives or Fortran shows of its parameters.

It only fills in what a call leaves unsaid. The compiler checks the types, and a worker catches a
write to an input.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy

COMMENTS = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
ASSIGNMENT = re.compile(r"\s*(=(?!=)|[-+*/%&|^]=|<<=|>>=|\+\+|--|[.\[]|->)")
CLOSING = {"(": ")", "[": "]", "{": "}"}
SCALARS = {
    r"\bdouble\b": "float64",
    r"\bfloat\b": "float32",
    r"\bbool\b": "bool",
    r"\b(size_t|uint64_t|ulong|unsigned long)\b": "uint64",
    r"\b(int64_t|ptrdiff_t|long)\b": "int64",
    r"\b(uint32_t|uint|unsigned(?! (char|short)))\b": "uint32",
    r"\b(int32_t|int)\b": "int32",
}


@dataclass(frozen=True)
class Declared:
    name: str = ""
    #: None unless it is a plain number.
    dtype: numpy.dtype[numpy.generic] | None = None
    only_read: bool = False
    only_assigned: bool = False


def _end_of(text: str, start: int) -> int:
    """The position after the bracket that closes the one at `start`."""
    depth = 0
    for bracket in re.compile(f"[\\{text[start]}\\{CLOSING[text[start]]}]").finditer(text, start):
        depth += 1 if bracket[0] == text[start] else -1
        if depth == 0:
            return bracket.end()
    return len(text)


def _uses(name: str, body: str) -> set[str]:
    uses = set()
    for use in re.finditer(rf"(?<![\w.]){name}\b\s*", body):
        before = body[max(use.start() - 40, 0) : use.start()].rstrip(" \t\n(")
        if before.endswith(("&", "++", "--")) or not body.startswith("[", use.end()):
            uses.add("other")
        elif operator := ASSIGNMENT.match(body, _end_of(body, use.end())):
            uses.add("assigned" if operator[1] == "=" else "other")
        else:
            uses.add("read")
    return uses


def _declared(text: str, body: str) -> Declared:
    words = re.findall(r"[A-Za-z_]\w*", re.split(r"[\[=]", text)[0])
    if len(words) < 2:
        return Declared()
    if "*" in text or "[" in text:
        is_const = re.search(r"\b(const|__constant)\b", text.split("*")[0]) is not None
        uses = _uses(words[-1], body)
        return Declared(words[-1], None, is_const or uses == {"read"}, uses == {"assigned"})
    found = (name for pattern, name in SCALARS.items() if re.search(pattern, " ".join(words[:-1])))
    return Declared(words[-1], next(map(numpy.dtype, found), None))


def _fortran_parameters(source: str, entry: str) -> list[Declared]:
    """Empty unless it defines the procedure."""
    text = re.sub(r"&\s*\n\s*&?", " ", re.sub(r"!.*", "", source)).lower()
    heading = rf"\b(?:subroutine|function)\s+{re.escape(entry.lower())}\s*\(([^)]*)\)"
    found = re.search(
        rf"{heading}(.*?)^\s*(end\s*(subroutine|function)|contains)", text, re.S | re.M
    )
    if not found:
        return []
    inputs = " ".join(re.findall(r"intent\s*\(\s*in\s*\).*::(.*)", found[2]))
    names = re.findall(r"\w+", re.sub(r"\([^()]*\)", "", inputs))
    return [Declared(name, only_read=name in names) for name in re.findall(r"\w+", found[1])]


def declared_parameters(source: str, entry: str, count: int) -> list[Declared]:
    """All unknown, unless the source has one definition with that many."""
    if len(in_fortran := _fortran_parameters(source, entry)) == count:
        return in_fortran
    text = COMMENTS.sub(" ", source)
    name = re.escape(entry.split("<")[0].split("::")[-1].strip())
    found = []
    for start in re.finditer(rf"\b{name}\s*\(", text):
        end = _end_of(text, start.end() - 1)
        listed = re.sub(r"<[^<>]*>|\([^()]*\)", "", text[start.end() : end - 1]).split(",")
        if (brace := re.compile(r"\s*\{").match(text, end)) and len(listed) == count:
            # A macro may use a parameter by its name.
            macros = re.findall(r"^\s*#\s*define(?:\\\n|.)*", text, re.MULTILINE)
            body = "\n;".join([text[end : _end_of(text, brace.end() - 1)], *macros])
            found.append([_declared(one, body) for one in listed])
    return found[0] if len(found) == 1 else [Declared()] * count
