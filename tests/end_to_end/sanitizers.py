"""What a program needs in order to load a library that may have been built with sanitizers."""

import os
import re
import subprocess
import sys
from pathlib import Path

from harness import BINARY

KINDS = os.environ.get("CROSSTUNE_SANITIZE")
FLAGS = [f"-fsanitize={KINDS}"] if KINDS else []


def python(*preloaded):
    """The command. A runtime must be there from the start, and CPython frees little as it ends."""
    if KINDS:
        needed = subprocess.check_output(["ldd", BINARY], text=True)
        preloaded = (*re.findall(r"=> (\S+/lib(?:[at]san|stdc\+\+)\.so\S*)", needed), *preloaded)
    options = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    return ["env", f"LD_PRELOAD={' '.join(preloaded)}", f"ASAN_OPTIONS={options}", sys.executable]


def admit_cupti(test):
    if KINDS:
        library = test.folder / "shallow_binding.so"
        source = Path(__file__).parents[1] / "sanitizers/shallow_binding.c"
        subprocess.run(["gcc", "-shared", "-fPIC", source, "-ldl", "-o", library], check=True)
        test.env["LD_PRELOAD"] = str(library)


def admit_offload_plugins(test):
    """Clang's runtime finds them by its own run path, which a sanitizer's dlopen ignores."""
    if KINDS:
        resources = subprocess.check_output(["clang++", "-print-resource-dir"], text=True)
        test.env["LD_LIBRARY_PATH"] = str(Path(resources.strip()).parents[1])
