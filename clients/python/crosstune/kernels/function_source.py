"""A Python function as the text of a module, with all that it refers to.

Unlike a pickle, the text is the same in every run, so the kernel keeps its version, and it can be
read and edited. Triton also compiles only functions that have a source file.
"""

from __future__ import annotations

import ast
import inspect
import linecache
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Union

from ..decorator import Tuned, tuned
from ..errors import InputError

Definition = Union[ast.FunctionDef, ast.Lambda]
MISSING = object()


def plain_function(value: Any) -> FunctionType | None:
    """The function under Numba's, Triton's, JAX's or our own decorators."""
    for _ in range(16):
        if isinstance(value, (ModuleType, type)):
            return None
        inner = (getattr(value, name, None) for name in ("__wrapped__", "py_func", "fn"))
        if (found := next(filter(callable, inner), None)) is None:
            break
        value = found
    return value if isinstance(value, FunctionType) else None


def _definition(function: FunctionType, place: str) -> Definition:
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    found: list[Definition] = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Lambda) and code.co_name == "<lambda>":
            names = tuple(one.arg for one in node.args.posonlyargs + node.args.args)
            if (node.lineno, names) == (code.co_firstlineno, code.co_varnames[: code.co_argcount]):
                found.append(node)
        elif isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if code.co_firstlineno in [one.lineno for one in (node, *node.decorator_list)]:
                found.append(node)
    if len(found) != 1:
        cause = "shares its line with another lambda" if found else "has no source that is at hand"
        raise InputError(
            f"{place}: {function.__qualname__} {cause}; define it with def, in a file or a notebook"
        )
    return found[0]


def _is_users_own(module: ModuleType) -> bool:
    """Whether it is a file that no installation of packages holds."""
    installed = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    path = Path(getattr(module, "__file__", None) or "")
    return (
        path.suffix == ".py"
        and module.__name__ != "crosstune"
        and not {"site-packages", "dist-packages"} & set(path.parts)
        and not any(path.is_relative_to(folder) for folder in installed)
    )


def _local_names(node: Definition, function: FunctionType) -> set[str]:
    """Those that the function or something inside it binds, and that it takes from nowhere else."""
    taken, bound = set(function.__code__.co_freevars), set()
    codes = [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        bound |= {*code.co_varnames, *code.co_cellvars}
    outside = [node.args, *getattr(node, "decorator_list", ())]
    return bound - taken - {name for part in outside for name in _names_in(part)}


def _names_in(node: ast.AST) -> Iterator[str]:
    return (one.id for one in ast.walk(node) if isinstance(one, ast.Name))


class ModuleWriter:
    """Collects the lines of one module, and the files that must lie beside it."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._lines: list[str] = []
        self._bound: dict[str, Any] = {}
        self._beside: dict[str, bytes] = {}

    def files(self) -> dict[str, bytes]:
        return {self._file: ("\n\n".join(self._lines) + "\n").encode(), **self._beside}

    def add_lines(self, text: str) -> None:
        self._lines.append(text)

    def add(self, name: str, value: Any, place: str, home: str | None = None) -> None:
        """Binds the name to the value. Functions of the module `home` are written out."""
        if name in self._bound:
            if self._bound[name] is not value:
                raise InputError(f'{place}: "{name}" stands for two things; rename one')
            return
        self._bound[name] = value
        function = plain_function(value)
        if isinstance(value, ModuleType):
            self._import_module(name, value)
        elif function and self._is_written_out(function, home):
            self._write_function(name, value, function, place)
        elif not self._import_member(name, value):
            self._write_data(name, value, place)

    @staticmethod
    def _is_written_out(function: FunctionType, home: str | None) -> bool:
        module = sys.modules.get(function.__module__)
        if home is None and module and function.__module__ != "__main__":
            return _is_users_own(module) or "<" in function.__qualname__
        return not module or function.__module__ in (home, "__main__")

    def _bring(self, name: str) -> None:
        """The files of one of the user's own modules or packages."""
        module = sys.modules.get(name.partition(".")[0])
        if not module or module.__name__ == "__main__" or not _is_users_own(module):
            return
        path = Path(module.__file__ or "")
        top = path.parent if path.stem == "__init__" else path
        for file in sorted(top.rglob("*.py")) if top.is_dir() else [top]:
            if (relative := str(file.relative_to(top.parent))) not in self._beside:
                self._beside[relative] = file.read_bytes()
                self._bring_imports(ast.parse(self._beside[relative]))

    def _bring_imports(self, tree: ast.AST) -> None:
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self._bring(alias.name)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                self._bring(node.module)

    def _import_module(self, name: str, module: ModuleType) -> None:
        self._bring(module.__name__)
        alias = "" if name == module.__name__ else f" as {name}"
        self._lines.append(f"import {module.__name__}{alias}")

    def _import_submodules(self, node: ast.AST) -> None:
        """`import scipy` alone does not bring all of `scipy.linalg`'s like."""
        for one in ast.walk(node):
            if isinstance(one, ast.Attribute) and isinstance(one.value, ast.Name):
                owner = self._bound.get(one.value.id)
                full = f"{owner.__name__}.{one.attr}" if isinstance(owner, ModuleType) else ""
                if full in sys.modules and f'__import__("{full}")' not in self._lines:
                    self._lines.append(f'__import__("{full}")')

    def _import_member(self, name: str, value: Any) -> bool:
        module, own = getattr(value, "__module__", ""), getattr(value, "__name__", "")
        if module == "__main__" or getattr(sys.modules.get(module), own, 0) is not value:
            return False
        self._bring(str(module))
        self._lines.append(f"from {module} import {own}" + ("" if own == name else f" as {name}"))
        return True

    def _write_data(self, name: str, value: Any, place: str) -> None:
        if isinstance(value, (bool, int, float, str, bytes, tuple, list, dict, type(None))):
            with suppress(ValueError, SyntaxError):
                if "np." not in repr(value) and ast.literal_eval(repr(value)) == value:
                    self._lines.append(f"{name} = {value!r}")
                    return
        try:
            content = pickle.dumps(value, protocol=4)
        except Exception as error:
            raise InputError(f'{place}: "{name}" cannot be sent to a worker: {error}') from error
        if b"\x8c\x08__main__" in content:
            raise InputError(
                f'{place}: "{name}" needs a class or function of the main script, which a worker '
                "does not run; move that to a module"
            )
        self._bring(type(value).__module__)
        file = f"{Path(self._file).stem}.{name}.pickle"
        self._beside[file] = content
        self._lines.append(
            "import pathlib as _pathlib, pickle as _pickle\n"
            f'{name} = _pickle.loads(_pathlib.Path(__file__).with_name("{file}").read_bytes())'
        )

    def _write_function(self, name: str, value: Any, function: FunctionType, place: str) -> None:
        node = _definition(function, place)
        scope = dict(function.__globals__)
        for free, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):
                scope[free] = cell.cell_contents
        is_decorated = False
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = [
                one for one in node.decorator_list if not _is_our_decorator(one, scope)
            ]
            is_decorated = bool(node.decorator_list)
            self._bound.setdefault(node.name, value)
        if (value.kernel if isinstance(value, Tuned) else value) is not function:
            if not is_decorated:
                raise InputError(f'{place}: "{name}" wraps a function; write that as a decorator')
        # A default was worked out where the function was defined, perhaps from a loop's variable.
        for i, default in enumerate(function.__defaults__ or ()):
            if not isinstance(node.args.defaults[i], ast.Constant):
                scope[f"_{name}_default_{i}"] = default
                node.args.defaults[i] = ast.Name(f"_{name}_default_{i}", ast.Load())
        local = _local_names(node, function)
        for used in dict.fromkeys(_names_in(node)):
            # A decorator's module may have been imported inside an enclosing function.
            found = scope.get(used, sys.modules.get(used, MISSING))
            if used not in local and found is not MISSING and not used.startswith("__"):
                if used != getattr(node, "name", None):
                    self.add(used, found, place, function.__module__)
        self._import_submodules(node)
        self._bring_imports(node)
        if isinstance(node, ast.Lambda):
            self._lines.append(f"{name} = {ast.unparse(node)}")
        else:
            alias = "" if name == node.name else f"\n\n{name} = {node.name}"
            self._lines.append(ast.unparse(node) + alias)


def _is_our_decorator(node: ast.expr, scope: dict[str, Any]) -> bool:
    """While a kernel is tuned, it gets its settings from the sweep."""
    called = node.func if isinstance(node, ast.Call) else node
    if isinstance(called, ast.Attribute) and isinstance(called.value, ast.Name):
        return getattr(scope.get(called.value.id), called.attr, None) is tuned
    return isinstance(called, ast.Name) and scope.get(called.id) is tuned
