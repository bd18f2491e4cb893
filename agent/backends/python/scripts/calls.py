"""Calls a kernel's Python functions on a worker's arrays. The worker times and verifies them.

interpreter.hpp has the steps and the request that this takes.
"""

from __future__ import annotations

import ctypes
import faulthandler
import json
import math
import os
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import numpy

Json = dict[str, Any]

BIND, BEFORE, RUN, AFTER, CHECK = range(5)
DONE, REFUSED, CRASH, COMPILE_ERROR, UNSUPPORTED, NOT_LOADED = range(6)
SMALL_FLOATS = {
    "bf16": ("bfloat16", "u2"),
    "fp8": ("float8_e4m3fn", "u1"),
    "fp8_e5m2": ("float8_e5m2", "u1"),
}
# Parts of the names of exceptions, which are Numba's, Triton's and CuPy's.
COMPILER_FAULTS = ("Compil", "TypingError", "LoweringError", "NVRTC", "PTXAS", "SyntaxError")
REFUSALS = ("OutOfResources", "NotImplementedError")


def dtype_of(argument: Json) -> numpy.dtype[Any]:
    kind = argument["type"]
    if kind in SMALL_FLOATS:
        name, bits = SMALL_FLOATS[kind]
        return numpy.dtype(getattr(import_module("ml_dtypes"), name) if has_ml_dtypes() else bits)
    if kind == "bool":
        return numpy.dtype(bool)
    size = int(kind[1:]) // 8
    return numpy.dtype(f"c{2 * size}" if argument["is_complex"] else f"{kind[0]}{size}")


def has_ml_dtypes() -> bool:
    return find_spec("ml_dtypes") is not None


def shape_of(argument: Json) -> tuple[int, ...]:
    return tuple(argument["shape"][: -1 if argument["is_complex"] else None])


def host_array(argument: Json) -> Any:
    """Writable even if it is an input, since a compiled signature may ask for that."""
    dtype, shape = dtype_of(argument), shape_of(argument)
    memory = (ctypes.c_char * (dtype.itemsize * math.prod(shape))).from_address(argument["address"])
    flat = numpy.frombuffer(memoryview(memory), dtype)
    return flat.reshape(shape, order="F" if argument["is_column_major"] else "C")


def scalar(argument: Json) -> Any:
    content = bytes.fromhex(argument["value"])
    dtype = dtype_of(argument)
    return numpy.frombuffer(content, dtype).item() if len(content) == dtype.itemsize else content


class DeviceArray:
    """The CUDA array interface, which Numba, CuPy, PyTorch and JAX take."""

    def __init__(self, argument: Json) -> None:
        self.shape, self.dtype = shape_of(argument), dtype_of(argument)
        self.address = argument["address"]
        is_small = argument["type"] in SMALL_FLOATS
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": self.shape,
            "typestr": f"<i{self.dtype.itemsize}" if is_small else self.dtype.str,
            "data": (self.address, False),
            "strides": None,
        }

    def data_ptr(self) -> int:
        """With `dtype`, all that Triton needs."""
        return int(self.address)


def converted(array: Any, argument: Json, library: str) -> Any:
    if library == "numpy":
        return array
    on_device, small = isinstance(array, DeviceArray), SMALL_FLOATS.get(argument["type"])
    if library == "torch":
        torch = import_module("torch")
        if on_device:
            tensor = torch.as_tensor(array, device="cuda")
        else:
            tensor = torch.from_numpy(array.view(f"i{array.itemsize}") if small else array)
        return tensor.view(getattr(torch, small[0])) if small else tensor
    made = import_module("jax.numpy" if library == "jax" else library).asarray(array)
    return waited_for(made.view(array.dtype) if small and on_device else made)


def waited_for(returned: Any) -> Any:
    """JAX returns before it has computed."""
    for one in returned if isinstance(returned, (tuple, list)) else (returned,):
        if hasattr(one, "block_until_ready"):
            one.block_until_ready()
    return returned


def copy_into(target: Any, value: Any, backend: str) -> None:
    if tuple(value.shape) != target.shape and math.prod(target.shape) != 1:
        raise ValueError(f"it returned the shape {tuple(value.shape)} for one of {target.shape}")
    if not isinstance(target, DeviceArray):
        target[...] = numpy.asarray(value)
        return
    source = value.__cuda_array_interface__
    if source.get("strides") or numpy.dtype(source["typestr"]).itemsize != target.dtype.itemsize:
        raise ValueError(f"it must return contiguous arrays of the type {target.dtype}")
    if backend == "cuda":
        copy = ctypes.CDLL("libcuda.so.1").cuMemcpyDtoD_v2
    else:
        copy = ctypes.CDLL("libamdhip64.so").hipMemcpyDtoD
    size = target.dtype.itemsize * math.prod(target.shape)
    if copy(*map(ctypes.c_uint64, (target.address, source["data"][0], size))) != 0:
        raise RuntimeError("what it returned could not be copied on the device")


def function_in(files: list[str], name: str) -> Any:
    for path in map(Path, files):
        if str(path.parent) not in sys.path:
            sys.path.insert(0, str(path.parent))
    for path in (Path(file) for file in files if name.encode() in Path(file).read_bytes()):
        if getattr(module := sys.modules.get(path.stem), "__file__", None) != str(path):
            spec = spec_from_file_location(path.stem, path)
            assert spec and spec.loader
            module = sys.modules[path.stem] = module_from_spec(spec)
            spec.loader.exec_module(module)
        if (found := getattr(module, name, None)) is not None:
            # The sweep gives the settings that `crosstune.tuned` would look up.
            return found.kernel if type(found).__module__ == "crosstune.decorator" else found
    raise LookupError(f"there is no {name} in {', '.join(Path(file).name for file in files)}")


def configure_libraries(request: Json) -> None:
    """Before any is imported."""
    defaults = {
        "NUMBA_NUM_THREADS": os.environ.get("OMP_NUM_THREADS"),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        "JAX_PLATFORMS": None if request["device"] else "cpu",
    }
    arrays = [one for one in request["arguments"] if one["shape"]]
    if any(one["type"].endswith("64") for one in arrays):
        defaults["JAX_ENABLE_X64"] = "1"
    for name, value in defaults.items():
        if value:
            os.environ.setdefault(name, value)


class Bound:
    """A function with its arguments."""

    def __init__(self, request: Json) -> None:
        configure_libraries(request)
        self.request = request
        self.returned: Any = None
        self.function = function_in(request["files"], request["function"])
        array = DeviceArray if request["device"] else host_array
        self.own = [array(one) if one["shape"] else scalar(one) for one in request["arguments"]]
        self.passed = list(self.own)
        self.convert(lambda argument: True)

    def convert(self, wanted: Callable[[Json], bool]) -> None:
        for i, argument in enumerate(self.request["arguments"]):
            if argument["shape"] and wanted(argument):
                self.passed[i] = converted(self.own[i], argument, self.request["arrays"])

    def before(self) -> None:
        # JAX may hold a copy, which would not see that the worker has restored the array.
        if self.request["arrays"] == "jax":
            self.convert(lambda argument: bool(argument["is_output"]))

    def run(self, times: int) -> None:
        function, arguments, settings = self.function, self.passed, self.request["settings"]
        for _ in range(times):
            if (returned := function(*arguments, **settings)) is not None:
                self.returned = waited_for(returned)

    def after(self) -> None:
        """Arrays that the function returned are its outputs, in order."""
        returned, self.returned = self.returned, None
        values = list(returned) if isinstance(returned, (tuple, list)) else [returned]
        if not all(hasattr(one, "shape") for one in values):
            return
        if all(any(one is passed for passed in self.passed) for one in values):
            if self.request["arrays"] != "jax":
                return
        outputs = [own for own, one in zip(self.own, self.request["arguments"]) if one["is_output"]]
        if len(values) != len(outputs):
            raise ValueError(f"it returned {len(values)} arrays, and has {len(outputs)} outputs")
        for target, value in zip(outputs, values):
            copy_into(target, value, self.request["device"])

    def check(self) -> bool:
        return bool(self.function(self.request["arguments"][0]["name"], *self.passed))


def verdict_on(error: BaseException) -> int:
    names = " ".join(kind.__name__ for kind in type(error).__mro__)
    if any(word in names for word in REFUSALS):
        return UNSUPPORTED
    return COMPILE_ERROR if any(word in names for word in COMPILER_FAULTS) else CRASH


def message_of(error: BaseException) -> str:
    """The exception, and the kernel's own line that it came through."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if "/kernels/" in f.filename]
    place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}: " if frames else ""
    return place + "".join(traceback.format_exception_only(type(error), error)).strip()


class Steps:
    bound: Bound

    def __init__(self, message: ctypes.Array[ctypes.c_char]) -> None:
        self.message = message

    def take(self, step: int, times: int, request: bytes) -> int:
        try:
            if step == RUN:
                self.bound.run(times)
            elif step == BIND:
                self.bound = Bound(json.loads(request))
            elif step == CHECK:
                return DONE if self.bound.check() else REFUSED
            else:
                (self.bound.before if step == BEFORE else self.bound.after)()
            return DONE
        except BaseException as error:
            text = message_of(error).encode(errors="replace")[: len(self.message) - 1]
            self.message.value = text.decode(errors="ignore").encode()
            return NOT_LOADED if step == BIND else verdict_on(error)


def connect(slot: int, message: int, message_bytes: int) -> Any:
    """Stores the address of a C function in `slot`. It is valid while the result is kept."""
    sys.dont_write_bytecode = True
    faulthandler.enable(all_threads=False)
    # These were changed for this process, and not for compilers that a library starts.
    for name in ("LD_PRELOAD", "LD_LIBRARY_PATH"):
        if (former := os.environ.pop(f"CROSSTUNE_FORMER_{name}", None)) is not None:
            os.environ[name] = former
    kind = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_char_p)
    function = kind(Steps((ctypes.c_char * message_bytes).from_address(message)).take)
    ctypes.c_void_p.from_address(slot).value = ctypes.cast(function, ctypes.c_void_p).value
    return function
