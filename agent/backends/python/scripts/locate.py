"""Prints what a worker needs to hold this interpreter, as NAME=VALUE lines after a marker.

Its arguments are the worker's program, and `entry` if the code that is timed is Python's.
"""

import os
import platform
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

# The worker has these loaded before Python starts, and a process gets one of each. Packages of a
# Conda environment need that environment's, which are usually newer than the system's.
SHARED = "libgcc_s.so.1 libstdc++.so.6 libcrypto.so.3 libssl.so.3 libsqlite3.so.0 libz.so.1"


def library() -> Path:
    version = sysconfig.get_config_var("LDVERSION")
    for folder in (sysconfig.get_config_var("LIBDIR"), f"{sys.base_prefix}/lib"):
        for name in (f"libpython{version}.so.1.0", f"libpython{version}.so"):
            if Path(folder, name).exists():
                return Path(folder, name)
    sys.exit(
        f"it has no libpython{version}.so; install that (Debian's libpython{version}, or "
        "conda-forge's libpython), or use a Python that was built with --enable-shared"
    )


def starts(worker: str, **variables: str) -> bool:
    tried = subprocess.run([worker, "--version"], env=os.environ | variables, capture_output=True)
    return tried.returncode == 0 and not tried.stderr


def preloaded(worker: str) -> str:
    """Those of the environment's libraries with which the worker still starts."""
    chosen = os.environ.get("LD_PRELOAD", "").split()
    for path in (f"{sys.base_prefix}/lib/{name}" for name in SHARED.split()):
        if os.path.exists(path) and starts(worker, LD_PRELOAD=" ".join([*chosen, path])):
            chosen.append(path)
    return " ".join(chosen)


def loader_variables(worker: str, is_entry: bool) -> dict[str, str]:
    if not Path(sys.base_prefix, "conda-meta").is_dir():
        return {}
    # Conda's own program searches the whole folder. A compiled kernel must not get its OpenMP.
    folders = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), f"{sys.base_prefix}/lib"]))
    if is_entry and starts(worker, LD_LIBRARY_PATH=folders):
        return {"LD_LIBRARY_PATH": folders}
    return {"LD_PRELOAD": preloaded(worker)}


if find_spec("numpy") is None:
    sys.exit("it has no NumPy, in which a Python function gets its arrays")
print(
    "\n[found]",
    f"CROSSTUNE_PYTHON={sys.executable}",
    f"CROSSTUNE_PYTHON_LIBRARY={library()}",
    f"CROSSTUNE_PYTHON_VERSION={platform.python_version()}",
    sep="\n",
)
for name, value in loader_variables(sys.argv[1], sys.argv[2] == "entry").items():
    print(f"{name}={value}\nCROSSTUNE_FORMER_{name}={os.environ.get(name, '')}")
