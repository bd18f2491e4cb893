"""What a program needs in order to load a library that may have been built with sanitizers."""

import os
import re
import subprocess
import sys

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
