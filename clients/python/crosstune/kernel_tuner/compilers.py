"""Which of this node's platforms a `lang` and a `compiler` stand for, and with which flags."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Sequence

from ..errors import Unsupported
from ..kernels.commands import DEVICE_BACKENDS, node_platforms
from ..server import Json

FAMILIES = {"gcc": r"g(cc|\+\+|fortran)", "clang": r"(amd)?clang(\+\+)?", "icx": r"icp?x"}
NVIDIA_HPC = ("nvc", "nvc++", "nvfortran", "pgcc", "pgc++", "pgfortran")
# Their flags, as GCC has them. None stands for one that only chooses a target or prints remarks.
NVIDIA_FLAGS = {
    "-fast": "-O3",
    "-acc": "-fopenacc",
    "-mp": "-fopenmp",
    "-gpu": None,
    "-Minfo": None,
}


def is_fortran_compiler(compiler: str | None) -> bool:
    return "fort" in (compiler or "")


def flags_for(compiler: str | None, options: Sequence[str]) -> list[str]:
    flags = [flag for option in options for flag in re.split(r"\s+(?=-)", option.strip())]
    if os.path.basename(compiler or "") in NVIDIA_HPC:
        flags = list(filter(None, (NVIDIA_FLAGS.get(one.split("=")[0], one) for one in flags)))
    # A kernel is compiled in another folder than the script's.
    return [
        flag[:2] + os.path.abspath(flag[2:].strip()) if re.match(r"-[IL].", flag) else flag
        for flag in flags
    ]


def platform_for(language: str, compiler: str | None, options: Sequence[str]) -> Json | None:
    """None if a GPU is needed and there is none."""
    platforms = node_platforms()
    if language in DEVICE_BACKENDS:
        return next((one for one in platforms if one["backend"] == language), None)
    backends, families = ["opencl" if language == "opencl" else "openmp"], ["gcc"]
    program = os.path.basename(compiler or "")
    if language == "opencl" or not program:
        families += [one["compiler"] for one in platforms]
    elif program not in NVIDIA_HPC:
        families = [name for name, named in FAMILIES.items() if re.fullmatch(named, program)]
    if any(re.match(r"-(acc|mp)=gpu|-acc$|--offload-arch|-foffload=[^d]", one) for one in options):
        backends.insert(0, "openmp_target")
    for wanted in [(backend, family) for backend in backends for family in families]:
        for one in platforms:
            if (one["backend"], one["compiler"]) == wanted:
                if program in NVIDIA_HPC:
                    warnings.warn(
                        f"compiler: crosstune does not drive {program}, so GCC builds this for "
                        f"{one['name']}, with {' '.join(flags_for(program, options))}",
                        stacklevel=3,
                    )
                return one
    what = f'compiler: "{compiler}"' if program else f'lang: "{language}"'
    raise Unsupported(f"{what}: no platform of this node has that; see `crosstune doctor`")
